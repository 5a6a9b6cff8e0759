/* The virtual stage's capture as a folder, laid out as docs/stage.md says. */
#ifndef LM_RELIGHT_STAGE_SAVE_H
#define LM_RELIGHT_STAGE_SAVE_H

#include "core/progress.h"
#include "relight/stage/stage.h"

/* Each of its views has an alpha, an albedo and normals. */
typedef struct {
    lm_capture_opener *open;
    void *context;
    int views, threads;
} lm_capture_source;

/* `path` must be new or an empty folder. The capture appears there whole or not at all. */
lm_status lm_capture_save(const lm_capture_source *source, const char *path,
                          const lm_progress *progress, lm_error *err) LM_CHECKED;
lm_status lm_stage_save(lm_stage *stage, const char *path, const lm_progress *progress,
                        lm_error *err) LM_CHECKED;

#endif

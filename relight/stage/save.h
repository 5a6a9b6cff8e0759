/* The virtual stage's capture as a folder, laid out as docs/stage.md says. */
#ifndef LM_RELIGHT_STAGE_SAVE_H
#define LM_RELIGHT_STAGE_SAVE_H

#include "core/progress.h"
#include "relight/stage/stage.h"

/* `path` must be new or an empty folder. The capture appears there whole or not at all. */
lm_status lm_stage_save(lm_stage *stage, const char *path, const lm_progress *progress,
                        lm_error *err) LM_CHECKED;

#endif

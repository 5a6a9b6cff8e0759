/* A subject as a folder of one-light images, for one camera or several. docs/captures.md has the
 * layouts that are understood. */
#ifndef LM_RELIGHT_FOLDER_H
#define LM_RELIGHT_FOLDER_H

#include <stdbool.h>

#include "core/hash.h"
#include "core/progress.h"
#include "relight/capture.h"

/* Zeroed is the default. */
typedef struct {
    int threads;
    const lm_progress *progress;
} lm_folder_options;

/* Start it zeroed, and free it even if opening fails. */
typedef struct {
    int view_count;
    struct lm_folder_files *files;
} lm_capture_folder;

/* Whether `path` looks like one subject's folder, rather than a folder of subjects. */
bool lm_is_capture_folder(const char *path);
/* Finds the cameras, tables and images, and decodes none. Errors name the file at fault. */
lm_status lm_capture_folder_open(const char *path, const lm_folder_options *options,
                                 lm_capture_folder *folder, lm_error *err) LM_CHECKED;
/* Of the content of all that it reads, and of nothing else. */
lm_status lm_capture_folder_hash(const lm_capture_folder *folder, lm_hash *hash,
                                 lm_error *err) LM_CHECKED;
/* `context` is the folder, which must outlive the capture. */
lm_capture_opener lm_capture_folder_view;
void lm_capture_folder_free(lm_capture_folder *folder);

#endif

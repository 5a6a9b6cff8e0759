/* A subject as a folder of one-light images, for one camera or several. docs/captures.md has the
 * layouts that are understood. */
#ifndef LM_RELIGHT_FOLDER_H
#define LM_RELIGHT_FOLDER_H

#include <stdbool.h>

#include "core/hash.h"
#include "core/options.h"
#include "core/progress.h"
#include "formats/picture.h"
#include "relight/capture.h"

/* Zeroed is the default. */
typedef struct {
    int threads;
    const lm_progress *progress;
    /* These two overrule what the folder declares. */
    const char *axes; /* as lm_axes_parse takes them; borrowed */
    lm_transfer transfer;
    bool no_align;
    bool surface; /* fill each view's albedo and normals, by photometric stereo if need be */
} lm_folder_options;

/* Rows for an option table whose struct `owner` has an lm_folder_options called `member`. */
#define LM_FOLDER_OPTIONS(owner, member)                                                           \
    {LM_FOLDER_OPTION(                                                                             \
         "axes", TEXT, owner, member, axes, NULL,                                                  \
         "the light table's columns that point right, up and to the camera, as x,-y,z"),           \
     .value_name = "AXES"},                                                                        \
        {LM_FOLDER_OPTION("transfer", CHOICE, owner, member, transfer, "auto",                     \
                          "what the codes of a capture's integer images mean"),                    \
         .choices = LM_TRANSFERS},                                                                 \
    {                                                                                              \
        LM_FOLDER_OPTION("no-align", FLAG, owner, member, no_align, NULL,                          \
                         "ignore a capture's tracking frames")                                     \
    }
#define LM_FOLDER_OPTION(key, kind, owner, member, field, fallback_text, help_text)                \
    .name = (key), .type = LM_OPTION_##kind,                                                       \
    .offset = offsetof(owner, member) + offsetof(lm_folder_options, field),                        \
    .fallback = (fallback_text), .help = (help_text)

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

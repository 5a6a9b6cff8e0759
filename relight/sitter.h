/* One camera's view of a subject, from a folder or a pack, ready to be relit. */
#ifndef LM_RELIGHT_SITTER_H
#define LM_RELIGHT_SITTER_H

#include "core/array.h"
#include "relight/folder.h"
#include "relight/pack.h"

/* Start it zeroed, and free it even if opening fails. It must not be moved. */
typedef struct {
    const lm_view *view;
    lm_mat3 mount; /* this camera's frame to that of the subject's first camera */
    int threads;
    const lm_progress *progress;
    /* Where the view comes from: a pack's `field`, or else the folder's `capture`. */
    const lm_reflectance *field;
    lm_pack pack;
    lm_capture_folder folder;
    lm_capture capture;
    lm_array *stack; /* or a caller's images, one for each lamp of `capture.view` */
} lm_sitter;

/* A NULL `camera` is the first. A pack is checked against its checksum. */
lm_status lm_sitter_open(const char *path, const char *camera, const lm_folder_options *options,
                         lm_sitter *sitter, lm_error *err) LM_CHECKED;
/* The same from RGB arrays, whose values it borrows. `lamps` has three numbers for each, and
 * `matte` may be NULL. Such a sitter cannot be packed. */
lm_status lm_sitter_wrap(const lm_array *images, const double *lamps, int count,
                         const lm_array *matte, lm_sitter *sitter, lm_error *err) LM_CHECKED;
void lm_sitter_free(lm_sitter *sitter);

/* Makes sure of `field`. A folder is packed into a file beside `beside` that has no name. */
lm_status lm_sitter_pack(lm_sitter *sitter, const char *beside, lm_error *err) LM_CHECKED;
/* The sum of the lamps' images times their RGB weights, as RGB times alpha. */
lm_status lm_sitter_relight(const lm_sitter *sitter, const float *weights, lm_image *image,
                            lm_error *err) LM_CHECKED;
/* The same image from a batch. */
lm_status lm_relit_image(const lm_relit *relit, int index, lm_size size, lm_image *image,
                         lm_error *err) LM_CHECKED;

#endif

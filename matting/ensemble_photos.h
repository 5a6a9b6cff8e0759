/* The photographs that an ensemble labels, each with its mask, trimap and plate, and the matters of
 * our own that those feed. */
#ifndef LM_MATTING_ENSEMBLE_PHOTOS_H
#define LM_MATTING_ENSEMBLE_PHOTOS_H

#include "formats/file.h"
#include "matting/ensemble.h"
#include "matting/namesakes.h"

/* Start it zeroed. */
typedef struct {
    lm_namesakes layers[LM_LAYERS];
} lm_ensemble_photos;

/* A place is a folder, a list or one picture, and any but the first may be NULL. Pictures inside
 * `out`, or inside another of the places, are passed over. */
lm_status lm_ensemble_photos_open(const char *const places[LM_LAYERS], const char *out,
                                  lm_ensemble_photos *photos, lm_error *err) LM_CHECKED;
void lm_ensemble_photos_free(lm_ensemble_photos *photos);
/* Of the photograph's file, and of its other files together. */
lm_status lm_ensemble_photos_hash(const lm_ensemble_photos *photos, size_t index, lm_hash *image,
                                  lm_hash *guides, lm_error *err) LM_CHECKED;

/* Start it zeroed but for the shot's `views`. */
typedef struct {
    lm_ensemble_shot shot;
    lm_bytes file;
    double band;                /* how far the mask's outline may be out, in pixels */
    lm_error faults[LM_LAYERS]; /* why a layer that was asked for is empty */
} lm_ensemble_photo;

/* Reads the upright photograph and those `layers`, as bits, that are sound. */
lm_status lm_ensemble_photo_load(const lm_ensemble_photos *photos, size_t index, unsigned layers,
                                 int threads, lm_ensemble_photo *photo, lm_error *err) LM_CHECKED;
void lm_ensemble_photo_free(lm_ensemble_photo *photo);

/* "photograph", and then what our matters are called. */
extern const char *const lm_layer_names[LM_LAYERS];
/* The layer that our matter of this name works from; LM_LAYER_IMAGE if there is no such matter. */
lm_layer lm_own_matter(const char *name);
/* Creates its answer to one view of a photograph that has that layer, and has been scaled. */
lm_status lm_own_matter_answer(lm_layer matter, const lm_ensemble_photo *photo, int view,
                               lm_image *alpha, lm_error *err) LM_CHECKED;

#endif

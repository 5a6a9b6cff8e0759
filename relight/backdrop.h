/* Taking the stage out of a picture of the subject on it: alpha F = C - (1 - alpha) B. */
#ifndef LM_RELIGHT_BACKDROP_H
#define LM_RELIGHT_BACKDROP_H

#include "core/image.h"

/* For each square of a matte, the nearest square in which the bare stage shows. */
typedef struct {
    int columns, rows;
    int *nearest; /* NULL if it shows nowhere */
} lm_backdrop;

lm_status lm_backdrop_create(const lm_image *alpha, lm_backdrop *backdrop,
                             lm_error *err) LM_CHECKED;
void lm_backdrop_free(lm_backdrop *backdrop);

/* Changes the RGB `image`, and leaves 0 where alpha is 0. If `plate` is empty, the stage behind an
 * edge is taken to look as it does just outside, so an image already times alpha stays as it is. */
lm_status lm_backdrop_remove(const lm_backdrop *backdrop, const lm_image *alpha,
                             const lm_image *plate, lm_image *image, lm_error *err) LM_CHECKED;

#endif

/* The four errors of a matte (Rhemann and others, 2009), as docs/trimaps.md defines them. */
#ifndef LM_MATTING_ERRORS_H
#define LM_MATTING_ERRORS_H

#include "formats/picture.h"

typedef struct {
    double sad, gradient, connectivity; /* sums, in thousands */
    double mse;                         /* a mean; 0 if no pixel counts */
    size_t pixels;                      /* that count */
} lm_matte_errors;

/* lm_picture_take_matte, but it refuses floats that are far from 0 to 1 or not numbers: to mend
 * those would give a false score. */
lm_status lm_matte_take_sound(lm_picture *picture, lm_image *alpha, lm_error *err) LM_CHECKED;
lm_status lm_matte_read_sound(const char *path, lm_image *alpha, lm_error *err) LM_CHECKED;

/* All have one channel, from 0 to 1, and one size. With a `trimap`, which may be NULL, only the
 * pixels count where that is neither 0 nor 1. */
lm_status lm_matte_errors_measure(const lm_image *matte, const lm_image *truth,
                                  const lm_image *trimap, lm_matte_errors *errors,
                                  lm_error *err) LM_CHECKED;

#endif

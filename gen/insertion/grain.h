/* Takes the tracer's grain off an object, which would tell a network where it is: Rousselle's
 * non-local means, with the variance from two independent halves of the samples. */
#ifndef LM_GEN_INSERTION_GRAIN_H
#define LM_GEN_INSERTION_GRAIN_H

#include "core/image.h"

/* Replaces `first` with the smoothed mean of the two, which are RGBA. Only pixels that the object
 * covers wholly are smoothed, and only with those whose unit `normals` are near their own. */
lm_status lm_grain_remove(lm_image *first, const lm_image *second, const float *normals,
                          lm_error *err) LM_CHECKED;

#endif

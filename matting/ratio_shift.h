/* How far the backing moved between the plate and the silhouette. */
#ifndef LM_MATTING_RATIO_SHIFT_H
#define LM_MATTING_RATIO_SHIFT_H

#include "matting/ratio_survey.h"

enum { LM_MOST_SHIFT = 4 }; /* pixels, along each axis */

/* Sets the shift of a pair that has none, from a survey of it. An axis along which the frames show
 * no movement beyond their noise is left at exactly 0. */
lm_status lm_ratio_find_shift(lm_pair *pair, const lm_survey *survey, lm_error *err) LM_CHECKED;

#endif

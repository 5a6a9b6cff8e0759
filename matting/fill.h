/* Closes the holes in a matte. */
#ifndef LM_MATTING_FILL_H
#define LM_MATTING_FILL_H

#include "core/image.h"

/* Gives each NaN the mean of its known neighbours, from the rim of a hole inwards, so a hole in a
 * solid region becomes exactly solid. `share` is how much of the matte was NaN. */
lm_status lm_matte_fill(lm_image *alpha, double *share, lm_error *err) LM_CHECKED;

#endif

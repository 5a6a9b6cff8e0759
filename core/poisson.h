/* Poisson's equation on a picture whose borders are mirrors. */
#ifndef LM_CORE_POISSON_H
#define LM_CORE_POISSON_H

#include "core/image.h"

/* Each value of `image`, which has up to four channels, is the sum of a pixel's differences from
 * its four neighbours (the pixel less the neighbour), and they add up to 0. Replaces them with the
 * pixels, less an unknown constant for each channel. */
lm_status lm_poisson_solve(lm_image *image, int threads, lm_error *err) LM_CHECKED;

#endif

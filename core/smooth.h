/* Smoothing a flat picture of up to four channels, in place. */
#ifndef LM_CORE_SMOOTH_H
#define LM_CORE_SMOOTH_H

#include "core/image.h"

/* A Gaussian blur of `sigma` pixels. At a border it averages what is there. */
lm_status lm_smooth(lm_image *image, double sigma, lm_error *err) LM_CHECKED;
/* The last channel is a weight of 0 to 1, and the others are times it. Makes up what each pixel's
 * weight lacks from ever wider surroundings, so that all weights end at 1, unless all were 0. It is
 * linear in the other channels. */
lm_status lm_smooth_fill(lm_image *image, lm_error *err) LM_CHECKED;

#endif

/* The colours that a matte mixes, by the multi-level estimate of Germer, Uelwer, Conrad and
 * Harmeling (2020): image = alpha F + (1 - alpha) B, with F and B smooth where alpha changes. */
#ifndef LM_MATTING_FOREGROUND_H
#define LM_MATTING_FOREGROUND_H

#include "core/image.h"

/* `image` is grey or RGB and finite, in linear light or encoded, and `alpha` is one channel of its
 * size. Creates `foreground` and `background`, either of which may be NULL, with the image's
 * channels and encoding. Both are straight, and spread over the whole frame. */
lm_status lm_foreground_estimate(const lm_image *image, const lm_image *alpha, int threads,
                                 lm_image *foreground, lm_image *background,
                                 lm_error *err) LM_CHECKED;

#endif

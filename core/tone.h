/* Radiance for a display: an exposure, and a curve that brings highlights into 0..1. The result is
 * still linear; writing it as PNG or JPEG adds the sRGB curve. */
#ifndef LM_CORE_TONE_H
#define LM_CORE_TONE_H

#include <stdbool.h>

#include "core/image.h"

typedef enum {
    LM_TONE_SOFT,     /* unchanged up to a half, then rolled off towards 1 */
    LM_TONE_CLIP,     /* unchanged up to 1 */
    LM_TONE_REINHARD, /* x / (1 + x) */
} lm_tone_curve;
#define LM_TONE_CURVES "soft|clip|reinhard"

/* Whether any value is too bright for a display. */
bool lm_tone_overflows(const lm_image *image);
/* The factor that puts the 90th percentile of luminance at 0.8, as a camera's meter might. Pixels
 * that are black or not finite do not count; if all are, it is 1. */
double lm_tone_exposure(const lm_image *image);
/* The curve, of one value that is not negative. */
float lm_tone_shape(float x, lm_tone_curve curve);
/* Multiplies colour by `exposure` and applies the curve, in place. NaN and negative values become
 * 0. Alpha is left alone. */
void lm_tone_map(lm_image *image, double exposure, lm_tone_curve curve);

#endif

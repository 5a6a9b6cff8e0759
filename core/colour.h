/* Linear Rec. 709 light, and the curves that turn it into codes. Wherever a curve is named by
 * `gamma`, 0 stands for sRGB and any other value for a pure power. */
#ifndef LM_CORE_COLOUR_H
#define LM_CORE_COLOUR_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "core/cpu.h"

#define LM_SRGB 0.0f
#define LM_LUMA_RED 0.2126f
#define LM_LUMA_GREEN 0.7152f
#define LM_LUMA_BLUE 0.0722f

static inline float lm_luminance(const float rgb[3]) {
    return LM_LUMA_RED * rgb[0] + LM_LUMA_GREEN * rgb[1] + LM_LUMA_BLUE * rgb[2];
}

/* Factors with `warmth` stops of red over blue, and `tint` stops of green over both. */
static inline void lm_colour_cast(double warmth, double tint, float gains[3]) {
    gains[0] = (float)exp2(warmth / 2);
    gains[1] = (float)exp2(tint);
    gains[2] = (float)exp2(-warmth / 2);
}

/* Exact, and slow: for tables and single values. Both work on 0..1. */
static inline double lm_colour_encode(double linear, double gamma) {
    if (gamma != LM_SRGB)
        return pow(linear, 1 / gamma);
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}
static inline double lm_colour_decode(double encoded, double gamma) {
    if (gamma != LM_SRGB)
        return pow(encoded, gamma);
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

typedef struct {
    void (*codes)(const float *, size_t, float, float, uint8_t *);
    void (*luminances)(const float *, size_t, float *);
} lm_colour_kernels;
LM_DECLARE_KERNELS(lm_colour_kernels)

/* The 8-bit codes of `scale` x each value, clipped; NaN gives 0. Touches exactly `count` values. */
static inline void lm_colour_codes(const float *linear, size_t count, float scale, float gamma,
                                   uint8_t *codes) {
    lm_colour_kernels_get()->codes(linear, count, scale, gamma, codes);
}

/* Of `count` RGB pixels. Both arrays come from lm_alloc, and the slack of `out` is overwritten. */
static inline void lm_colour_luminances(const float *rgb, size_t count, float *out) {
    lm_colour_kernels_get()->luminances(rgb, count, out);
}

#endif

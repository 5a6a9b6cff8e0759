#include "core/tone.h"

#include <float.h>
#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"

bool lm_tone_overflows(const lm_image *image) {
    /* White that has been through a matrix or a resize may be a rounding error above 1. */
    const float white = 1.001f;
    for (size_t i = 0; i < lm_image_values(image); i++)
        if (image->pixels[i] > white)
            return true;
    return false;
}

double lm_tone_exposure(const lm_image *image) {
    /* The high bits of a positive float are a logarithmic scale: here 32 bins a stop. */
    enum { SHIFT = 18, BINS = 1 << (31 - SHIFT) };
    const double percentile = 0.9, level = 0.8;
    uint32_t counts[BINS] = {0}, total = 0, bits;
    const float *end = image->pixels + lm_image_values(image);
    for (const float *pixel = image->pixels; pixel < end; pixel += image->channels) {
        float luminance = image->channels < 3 ? *pixel : lm_luminance(pixel);
        if (luminance >= FLT_MIN && luminance <= FLT_MAX) {
            memcpy(&bits, &luminance, sizeof bits);
            counts[bits >> SHIFT]++;
            total++;
        }
    }
    if (!total)
        return 1;
    uint32_t bin = 0;
    for (uint32_t seen = counts[0]; seen < percentile * total;)
        seen += counts[++bin];
    float middle;
    bits = bin << SHIFT | 1 << (SHIFT - 1);
    memcpy(&middle, &bits, sizeof middle);
    return level / middle;
}

float lm_tone_shape(float x, lm_tone_curve curve) {
    if (curve == LM_TONE_REINHARD)
        return x / (1 + x);
    /* This hyperbola meets the straight part at a half, with the same slope. */
    if (curve == LM_TONE_SOFT)
        return x <= 0.5f ? x : 1 - 0.25f / x;
    return LM_MIN(x, 1);
}

void lm_tone_map(lm_image *image, double exposure, lm_tone_curve curve) {
    int colours = image->channels < 3 ? 1 : 3;
    float scale = (float)exposure, *end = image->pixels + lm_image_values(image);
    for (float *pixel = image->pixels; pixel < end; pixel += image->channels)
        for (int c = 0; c < colours; c++)
            pixel[c] = lm_tone_shape(LM_CLAMP(pixel[c] * scale, 0, FLT_MAX), curve);
}

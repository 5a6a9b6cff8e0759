/* Radiance's pixels: three mantissas that share an exponent. */
#ifndef LM_FORMATS_RADIANCE_PIXELS_H
#define LM_FORMATS_RADIANCE_PIXELS_H

#include "core/cpu.h"
#include "core/image.h"

/* A value is its mantissa times two to the power of its exponent less this. */
enum { LM_RADIANCE_BIAS = 128 + 8 };

typedef struct {
    /* A row of a grey or RGB image as four planes, `stride` apart, each with slack. The format has
     * no NaN, sign or infinity: they become 0, 0 and the largest value. */
    void (*split)(const lm_image *image, int y, uint8_t *planes, size_t stride);
} lm_radiance_kernels;
LM_DECLARE_KERNELS(lm_radiance_kernels)

#endif

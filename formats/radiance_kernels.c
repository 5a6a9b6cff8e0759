#include <float.h>

#include "core/vector.h"
#include "formats/radiance_pixels.h"

static void split(const lm_image *image, int y, uint8_t *planes, size_t stride) {
    const float largest = 0x1.fep126f, smallest = 1e-32f, *row = lm_image_row(image, y);
    for (int x = 0; x < image->width; x += LM_LANES) {
        lm_vf rgb[3];
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++)
            rgb[c] = lm_vf_clamp(image->channels == 3 ? lm_vf_channel(row + 3 * x, c)
                                                      : lm_vf_load(row + x),
                                 0, largest);
        /* The exponent of the peak once rounded to eight bits, and the inverse of its step. */
        lm_vf peak = lm_vf_max(rgb[0], lm_vf_max(rgb[1], rgb[2]));
        lm_vi lit = peak >= smallest, exponent = ((((lm_vi)peak + (1 << 15)) >> 23) + 2) & lit;
        lm_vf scale = (lm_vf)(((LM_RADIANCE_BIAS + FLT_MAX_EXP - 1 - exponent) & lit) << 23);
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++)
            lm_vi_store_bytes(planes + c * stride + x,
                              lm_vf_int(lm_vf_min(rgb[c] * scale + 0.5f, lm_vf_all(255))));
        lm_vi_store_bytes(planes + 3 * stride + x, exponent);
    }
}

LM_DEFINE_KERNELS(lm_radiance_kernels) = {split};

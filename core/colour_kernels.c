#include "core/colour.h"
#include "core/vector.h"

LM_INLINE void encode(const float *linear, size_t count, float scale, float gamma, uint8_t *out) {
    size_t i = 0;
    for (; i + LM_LANES <= count; i += LM_LANES)
        lm_vi_store_bytes(out + i, lm_vf_code(lm_vf_load(linear + i) * scale, gamma));
    lm_vf rest = {0};
    memcpy(&rest, linear + i, (count - i) * sizeof *linear);
    lm_vi last = lm_vf_code(rest * scale, gamma);
    for (int lane = 0; i < count; i++, lane++)
        out[i] = (uint8_t)last[lane];
}

/* With the curve known, its loop has no branch. */
static void codes(const float *linear, size_t count, float scale, float gamma, uint8_t *out) {
    if (gamma == LM_SRGB)
        encode(linear, count, scale, LM_SRGB, out);
    else
        encode(linear, count, scale, gamma, out);
}

static void luminances(const float *rgb, size_t count, float *out) {
    for (size_t i = 0; i < count; i += LM_LANES, rgb += 3 * LM_LANES)
        lm_vf_store(out + i, LM_LUMA_RED * lm_vf_channel(rgb, 0) +
                                 LM_LUMA_GREEN * lm_vf_channel(rgb, 1) +
                                 LM_LUMA_BLUE * lm_vf_channel(rgb, 2));
}

LM_DEFINE_KERNELS(lm_colour_kernels) = {codes, luminances};

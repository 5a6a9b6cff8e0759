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
    /* Each lane's value is in one of three vectors; two shuffles fetch it. */
    lm_vi lanes = lm_vi_lanes();
    const float weights[] = {LM_LUMA_RED, LM_LUMA_GREEN, LM_LUMA_BLUE};
    for (size_t i = 0; i < count; i += LM_LANES, rgb += 3 * LM_LANES) {
        lm_vf sum = {0};
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            lm_vi at = lanes * 3 + c;
            lm_vf early = lm_vf_pick(lm_vf_load(rgb), lm_vf_load(rgb + LM_LANES), at);
            sum += weights[c] * lm_vf_pick(early, lm_vf_load(rgb + 2 * LM_LANES),
                                           lm_vi_select(at < 2 * LM_LANES, lanes, at - LM_LANES));
        }
        lm_vf_store(out + i, sum);
    }
}

LM_DEFINE_KERNELS(lm_colour_kernels) = {codes, luminances};

#include "core/colour.h"
#include "core/vector.h"

LM_INLINE lm_vi code(lm_vf linear, float gamma) {
    return lm_vf_int(lm_vf_encode(linear, gamma) * 255 + 0.5f);
}

static void codes(const float *linear, size_t count, float scale, float gamma, uint8_t *out) {
    size_t i = 0;
    for (; i + LM_LANES <= count; i += LM_LANES)
        lm_vi_store_bytes(out + i, code(lm_vf_load(linear + i) * scale, gamma));
    lm_vf rest = {0};
    memcpy(&rest, linear + i, (count - i) * sizeof *linear);
    lm_vi last = code(rest * scale, gamma);
    for (int lane = 0; i < count; i++, lane++)
        out[i] = (uint8_t)last[lane];
}

LM_DEFINE_KERNELS(lm_colour_kernels) = {codes};

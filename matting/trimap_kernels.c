#include "core/vector.h"
#include "matting/trimap_matte.h"

static void encode(const float *in, size_t count, float scale, bool linear, float *out) {
    const float limit = 1e6f;
    for (size_t i = 0; i < count; i += LM_LANES) {
        lm_vf v = lm_vf_load(in + i);
        v = lm_vf_select(lm_vf_abs(v) < INFINITY, lm_vf_clamp(v * scale, -1, limit), (lm_vf){0});
        const lm_vf power = lm_vf_exp2(lm_vf_log2(lm_vf_clamp(v, 1e-3f, limit)) * (1 / 2.4f));
        const lm_vf curved = lm_vf_select(v <= 0.0031308f, v * 12.92f, power * 1.055f - 0.055f);
        lm_vf_store(out + i, linear ? v : curved);
    }
}

static void decode(float *values, size_t count) {
    for (size_t i = 0; i < count; i += LM_LANES) {
        const lm_vf v = lm_vf_load(values + i);
        const lm_vf base = (lm_vf_max(v, (lm_vf){0}) + 0.055f) * (1 / 1.055f);
        lm_vf_store(values + i, lm_vf_select(v <= 0.04045f, v * (1 / 12.92f),
                                             lm_vf_exp2(lm_vf_log2(base) * 2.4f)));
    }
}

LM_DEFINE_KERNELS(lm_blend_kernels) = {encode, decode};

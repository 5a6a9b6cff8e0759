#include "core/vector.h"
#include "formats/frame.h"

LM_INLINE lm_vi widen(const uint16_t *codes) {
#if LM_LANES == 16
    return (lm_vi)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)codes));
#elif LM_LANES == 8
    return (lm_vi)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)codes));
#else
    return (lm_vi){codes[0], codes[1], codes[2], codes[3]};
#endif
}

/* sRGB's power of 2.4 is a square times a fit in the root, within 1e-5 of the result. */
LM_INLINE lm_vf light_of(lm_vi codes, bool srgb) {
    lm_vf v = lm_vi_float(codes) * (1.f / UINT16_MAX);
    if (!srgb)
        return v;
    lm_vf base = v * (1 / 1.055f) + 0.055f / 1.055f, root = lm_vf_sqrt(base);
    lm_vf p = root * -1.164489004e-01f + 5.441148655e-01f;
    p = p * root - 1.095905651e+00f;
    p = p * root + 1.271357853e+00f;
    p = p * root - 1.017785762e+00f;
    p = p * root + 1.382956144e+00f;
    p = p * root + 3.170735949e-02f;
    return lm_vf_select(v <= 0.04045f, v * (1 / 12.92f), base * base * p);
}

LM_INLINE int add(const uint16_t *codes, int count, bool srgb, const float weights[3],
                  float *sums) {
    const float red = weights[0], green = weights[1], blue = weights[2];
    int done = 0;
    for (; done + LM_LANES <= count; done += LM_LANES) {
        float rgb[3 * LM_LANES];
#pragma GCC unroll 3
        for (int k = 0; k < 3 * LM_LANES; k += LM_LANES)
            lm_vf_store(rgb + k, light_of(widen(codes + 3 * done + k), srgb));
        lm_vf sum = red * lm_vf_channel(rgb, 0) + green * lm_vf_channel(rgb, 1) +
                    blue * lm_vf_channel(rgb, 2);
        lm_vf_store(sums + done, lm_vf_load(sums + done) + sum);
    }
    return done;
}

/* Narrow vectors work out sRGB more slowly than a table gives it. */
static int add_rgb(const uint16_t *codes, int count, lm_curve curve, const float weights[3],
                   float *sums) {
    if (curve == LM_CURVE_LINEAR)
        return add(codes, count, false, weights, sums);
    return curve != LM_CURVE_TAGGED && LM_LANES > 8 ? add(codes, count, true, weights, sums) : 0;
}

LM_DEFINE_KERNELS(lm_frame_kernels) = {add_rgb};

#include "core/vector.h"
#include "core/zoom.h"

/* `span` is how many vectors of old pixels a vector of new ones draws on, or 0 for too many. */
LM_INLINE void weigh(const float *weights, int stride, int taps, float *const *old, int planes,
                     int base, lm_vi at, int span, float *out) {
    for (int c = 0; c < planes; c++) {
        const float *from = old[c] + base;
        lm_vf sum = {0};
#pragma GCC unroll 3
        for (int k = 0; k < taps; k++) {
            lm_vf values = lm_vf_load(from + k);
            if (span)
                values =
                    lm_vf_pick(values, span == 1 ? values : lm_vf_load(from + k + LM_LANES), at);
            else
                LM_EACH_LANE(lane) values[lane] = from[k + at[lane]];
            sum += values * lm_vf_load(weights + k * stride);
        }
        lm_vf_store(out + c * stride, sum);
    }
}

static void across(const lm_zoom_axis *axis, int width, float *const *old, int planes, float *out) {
    int stride = axis->stride, taps = axis->taps;
    for (int i = 0; i < width; i += LM_LANES) {
        int left = axis->firsts[i], right = axis->firsts[i + LM_LANES - 1];
        int base = LM_MIN(left, right), spread = abs(right - left);
        lm_vi at = lm_vi_load(axis->firsts + i) - base;
        if (spread < LM_LANES && taps == 2)
            weigh(axis->weights + i, stride, 2, old, planes, base, at, 1, out + i);
        else if (spread < 2 * LM_LANES && taps == 3)
            weigh(axis->weights + i, stride, 3, old, planes, base, at, 2, out + i);
        else if (spread < 2 * LM_LANES)
            weigh(axis->weights + i, stride, taps, old, planes, base, at, 2, out + i);
        else
            weigh(axis->weights + i, stride, taps, old, planes, base, at, 0, out + i);
    }
}

static void channel(const float *rgb, int width, int c, float *plane) {
    for (int i = 0; i < width; i += LM_LANES)
        lm_vf_store(plane + i, lm_vf_channel(rgb + 3 * i, c));
}

static void down(const lm_zoom_axis *axis, int y, const uint8_t *codes, int width, float zero,
                 float *out) {
    enum { WAYS = 4 };
    const float *weights = axis->weights + y;
    const size_t stride = axis->stride;
    float total = 0;
    for (int k = 0; k < axis->taps; k++)
        total += weights[k * stride];
    codes += (size_t)axis->firsts[y] * width;
    for (int i = 0; i < width; i += WAYS * LM_LANES) {
        lm_vf start = lm_vf_all(-zero * total), sums[WAYS] = {start, start, start, start};
        for (size_t k = 0; k < (size_t)axis->taps; k++)
#pragma GCC unroll 4
            for (int way = 0; way < WAYS; way++)
                sums[way] += lm_vi_float(lm_vi_load_bytes(codes + k * width + i + way * LM_LANES)) *
                             weights[k * stride];
#pragma GCC unroll 4
        for (int way = 0; way < WAYS; way++)
            lm_vf_store(out + i + way * LM_LANES, sums[way]);
    }
}

LM_DEFINE_KERNELS(lm_zoom_kernels) = {across, channel, down};

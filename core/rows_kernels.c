#include "core/rows.h"
#include "core/vector.h"

static void blend(const float *in, ptrdiff_t stride, lm_taps taps, size_t length, float *out) {
    enum { WIDE = 4, STEP = WIDE * LM_LANES };
    in += taps.first * stride;
    for (size_t i = 0; i < length; i += STEP) {
        lm_vf sums[WIDE] = {0};
        for (int k = 0; k < taps.count; k++)
#pragma GCC unroll 4
            for (int j = 0; j < WIDE; j++)
                sums[j] += lm_vf_load(in + k * stride + i + j * LM_LANES) * taps.weights[k];
        float last[STEP], *to = i + STEP <= length ? out + i : last;
#pragma GCC unroll 4
        for (int j = 0; j < WIDE; j++)
            lm_vf_store(to + j * LM_LANES, sums[j]);
        if (to == last)
            memcpy(out + i, last, (length - i) * sizeof *out);
    }
}

LM_INLINE void across_as(int count, const float *in, int channels, const lm_taps *taps, int width,
                         float *out) {
    for (int x = 0; x < width; x++, out += channels) {
        const float *from = in + taps[x].first * channels, *weights = taps[x].weights;
        lm_v4 sum = {0};
        if (taps[x].count == count)
#pragma GCC unroll 6
            for (int k = 0; k < count; k++)
                sum += lm_v4_load(from + k * channels) * weights[k];
        else
            for (int k = 0; k < taps[x].count; k++)
                sum += lm_v4_load(from + k * channels) * weights[k];
        /* Spare lanes land on the next pixels, which are written afterwards. */
        if (x + 4 <= width)
            lm_v4_store(out, sum);
        else
            for (int c = 0; c < channels; c++)
                out[c] = sum[c];
    }
}

/* Doubling, halving and quartering RGB are unrolled. */
static void across(const float *in, int channels, const lm_taps *taps, int width, float *out) {
    int count = channels == 3 ? taps[width / 2].count : 0;
    if (count == 2)
        across_as(2, in, 3, taps, width, out);
    else if (count == 4)
        across_as(4, in, 3, taps, width, out);
    else if (count == 6)
        across_as(6, in, 3, taps, width, out);
    else
        across_as(0, in, channels, taps, width, out);
}

LM_DEFINE_KERNELS(lm_row_kernels) = {blend, across};

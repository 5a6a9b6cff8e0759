#include "relight/scene/retinex_kernels.h"

#include "core/vector.h"

/* Keeps the logarithm of black finite. */
static const float darkest = 0x1p-14f;
enum { STOPS = 8 };

/* Right to the last bits, so that equal differences of codes fall on one side of a threshold. */
LM_INLINE lm_vf to_srgb(lm_vf linear) {
    lm_vf v = lm_vf_max(linear, lm_vf_all(0.003f)), root = lm_vf_exp2(lm_vf_log2(v) * (1.f / 3));
    root += (v / (root * root) - root) * (1.f / 3);
    lm_vf power = root * lm_vf_sqrt(lm_vf_sqrt(root));
    return lm_vf_select(linear <= 0.0031308f, linear * 12.92f, power * 1.055f - 0.055f);
}

LM_INLINE lm_vf from_srgb(lm_vf v) {
    lm_vf base = lm_vf_clamp((v + 0.055f) * (1 / 1.055f), 0.05f, 1e15f);
    return lm_vf_select(v <= 0.04045f, v * (1 / 12.92f),
                        base * base * lm_vf_exp2(lm_vf_log2(base) * 0.4f));
}

/* Leaves what follows a row as it is, for another thread may own it. */
LM_INLINE lm_vf load_within(const float *row, int at, int count) {
    if (at + LM_LANES <= count)
        return lm_vf_load(row + at);
    float last[LM_LANES] = {0};
    return lm_vf_load(memcpy(last, row + at, (count - at) * sizeof *row));
}

LM_INLINE void store_within(float *row, int at, int count, lm_vf v) {
    float last[LM_LANES];
    lm_vf_store(at + LM_LANES <= count ? row + at : last, v);
    if (at + LM_LANES > count)
        memcpy(row + at, last, (count - at) * sizeof *row);
}

static bool encode(float *row, int count, lm_retinex_space space) {
    lm_vi faults = {0};
    for (int i = 0; i < count; i += LM_LANES) {
        lm_vf v = load_within(row, i, count);
        faults |= ~(lm_vf_abs(v) <= 1e15f);
        if (space == LM_RETINEX_SRGB)
            v = to_srgb(v);
        else if (space == LM_RETINEX_LOG)
            v = lm_vf_log2(lm_vf_max(v, (lm_vf){0}) + darkest) * (1.f / STOPS);
        lm_vf_store(row + i, v);
    }
    return !lm_vi_bits(faults);
}

static bool laplacian(const float *above, const float *row, const float *below, int count,
                      int channels, float threshold, float *out) {
    const float *neighbours[] = {row - channels, row + channels, above, below};
    lm_vi dropped = {0};
    for (int i = 0; i < count; i += LM_LANES) {
        lm_vf own = lm_vf_load(row + i), sum = {0};
        lm_vi lost = {0};
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            lm_vf difference = own - lm_vf_load(neighbours[k] + i);
            lm_vi kept = lm_vf_abs(difference) > threshold;
            sum += (lm_vf)(kept & (lm_vi)difference);
            lost |= ~kept & (lm_vi)difference;
        }
        dropped |= lost & (lm_vi_lanes() < count - i);
        store_within(out, i, count, sum);
    }
    return lm_vi_bits((dropped & INT32_MAX) != 0);
}

/* Three vectors hold whole pixels, of any number of channels up to four. */
enum { PERIOD = 3 * LM_LANES };

static lm_row_moments measure(const float *row, int width, int channels) {
    /* Sums are taken about the first pixel, and leave single precision after a few terms. */
    enum { RUN = 32 * PERIOD };
    int count = width * channels, whole = count - count % PERIOD;
    float first[PERIOD];
    double sums[PERIOD] = {0}, squares[PERIOD] = {0};
    for (int i = 0; i < PERIOD; i += channels)
        memcpy(first + i, row, channels * sizeof *row);
    for (int start = 0; start < whole; start += RUN)
        for (int part = 0; part < PERIOD; part += LM_LANES) {
            lm_vf sum = {0}, square = {0}, origin = lm_vf_load(first + part);
            for (int i = start + part; i < LM_MIN(start + RUN, whole); i += PERIOD) {
                lm_vf v = lm_vf_load(row + i) - origin;
                sum += v, square += v * v;
            }
            LM_EACH_LANE(i) sums[part + i] += sum[i], squares[part + i] += square[i];
        }
    for (int i = 0; i < count - whole; i++) {
        double v = row[whole + i] - first[i];
        sums[i] += v, squares[i] += v * v;
    }
    lm_row_moments moments = {0};
    for (int c = 0; c < channels; c++) {
        double sum = 0, square = 0;
        for (int i = c; i < PERIOD; i += channels)
            sum += sums[i], square += squares[i];
        moments.mean[c] = first[c] + sum / width;
        moments.spread[c] = fmax(square - sum * sum / width, 0);
    }
    return moments;
}

static void decode(float *row, int count, int channels, const float *gains, const float *offsets,
                   lm_retinex_space space, float least) {
    float gain[PERIOD], offset[PERIOD];
    for (int i = 0; i < PERIOD; i += channels)
        for (int c = 0; c < channels; c++)
            gain[i + c] = gains[c], offset[i + c] = offsets[c];
    for (int i = 0; i < count; i += LM_LANES) {
        lm_vf v = load_within(row, i, count) * lm_vf_load(gain + i % PERIOD) +
                  lm_vf_load(offset + i % PERIOD);
        if (space == LM_RETINEX_SRGB)
            v = from_srgb(v);
        else if (space == LM_RETINEX_LOG)
            v = lm_vf_exp2(lm_vf_clamp(v * (float)STOPS, -125, 127)) - darkest;
        store_within(row, i, count, lm_vf_max(v, lm_vf_all(least)));
    }
}

LM_DEFINE_KERNELS(lm_retinex_kernels) = {encode, laplacian, measure, decode};

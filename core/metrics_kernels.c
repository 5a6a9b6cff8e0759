#include "core/metrics_kernels.h"

#include "core/vector.h"

/* Short enough that neither a float's digits nor 32 bits run out. */
enum { BLOCK = 16384 };

LM_INLINE double float_squares(const float *a, const float *b, int count) {
    enum { WIDE = 4 };
    lm_vf sums[WIDE] = {0};
    int i = 0;
    for (; i + WIDE * LM_LANES <= count; i += WIDE * LM_LANES)
#pragma GCC unroll 4
        for (int j = 0; j < WIDE; j++) {
            lm_vf d = lm_vf_load(a + i + j * LM_LANES) - lm_vf_load(b + i + j * LM_LANES);
            sums[j] += d * d;
        }
    for (; i + LM_LANES <= count; i += LM_LANES) {
        lm_vf d = lm_vf_load(a + i) - lm_vf_load(b + i);
        sums[0] += d * d;
    }
    double sum = lm_vf_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

#define DEFINE_SQUARES(name, type, difference_type, sum_type)                                      \
    LM_INLINE double name(const type *a, const type *b, int count) {                               \
        sum_type sum = 0;                                                                          \
        _Pragma("omp simd reduction(+ : sum)") for (int i = 0; i < count; i++) {                   \
            difference_type d = (difference_type)(a[i] - b[i]);                                    \
            sum += d * d;                                                                          \
        }                                                                                          \
        return sum;                                                                                \
    }
DEFINE_SQUARES(double_squares, double, double, double)
DEFINE_SQUARES(word_squares, uint16_t, double, double)

LM_INLINE double byte_squares(const uint8_t *a, const uint8_t *b, int count) {
    int i = 0, sum = 0;
#ifdef LM_X86
    typedef long long bytes __attribute__((vector_size(sizeof(lm_vi))));
    lm_vi sums = {0};
    for (; i + (int)sizeof(bytes) <= count; i += sizeof(bytes)) {
        bytes x = (bytes)lm_vi_load(a + i), y = (bytes)lm_vi_load(b + i);
        bytes gaps = LM_X86(subs_epu8)(x, y) | LM_X86(subs_epu8)(y, x);
        bytes even = gaps & 0x00ff00ff00ff00ff, odd = LM_X86(srli_epi16)(gaps, 8);
        sums += (lm_vi)LM_X86(madd_epi16)(even, even) + (lm_vi)LM_X86(madd_epi16)(odd, odd);
    }
    LM_EACH_LANE(lane) sum += sums[lane];
#endif
#pragma omp simd reduction(+ : sum)
    for (int k = i; k < count; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sum;
}

#define BOTH(type, at) (const type *)pair->predicted + (at), (const type *)pair->truth + (at)

static double squares(const lm_comparison *pair, size_t first, size_t count) {
    double sum = 0;
    for (size_t at = first, end = first + count; at < end; at += BLOCK) {
        int n = (int)LM_MIN(end - at, (size_t)BLOCK);
        sum += pair->type == LM_OF_FLOATS    ? float_squares(BOTH(float, at), n)
               : pair->type == LM_OF_DOUBLES ? double_squares(BOTH(double, at), n)
               : pair->type == LM_OF_UINT8   ? byte_squares(BOTH(uint8_t, at), n)
                                             : word_squares(BOTH(uint16_t, at), n);
    }
    return sum;
}

#define DEFINE_SPLIT(name, type)                                                                   \
    LM_INLINE bool name(const type *a, const type *b, size_t count, float scale, float *sum,       \
                        float *difference) {                                                       \
        int unsound = 0;                                                                           \
        _Pragma("omp simd reduction(| : unsound)") for (size_t i = 0; i < count; i++) {            \
            float s = (float)(a[i] + b[i]) * scale, d = (float)(a[i] - b[i]) * scale;              \
            unsound |= !(fabsf(s) + fabsf(d) < 1e18f);                                             \
            sum[i] = s;                                                                            \
            difference[i] = d;                                                                     \
        }                                                                                          \
        return !unsound;                                                                           \
    }
DEFINE_SPLIT(split_floats, float)
DEFINE_SPLIT(split_doubles, double)
DEFINE_SPLIT(split_bytes, uint8_t)
DEFINE_SPLIT(split_words, uint16_t)

static bool split(const lm_comparison *pair, size_t at, size_t n, float scale, float *s, float *d) {
    return pair->type == LM_OF_FLOATS    ? split_floats(BOTH(float, at), n, scale, s, d)
           : pair->type == LM_OF_DOUBLES ? split_doubles(BOTH(double, at), n, scale, s, d)
           : pair->type == LM_OF_UINT8   ? split_bytes(BOTH(uint8_t, at), n, scale, s, d)
                                         : split_words(BOTH(uint16_t, at), n, scale, s, d);
}

typedef struct {
    lm_vf mean, variance;
} spread;

/* Of the values at `at` in rows[-radius] to rows[radius]. If they are means themselves, each is
 * followed by its variance, which is added in. */
LM_INLINE spread spread_of(const float *const *rows, int at, const float *weights, int radius,
                           bool of_means) {
    lm_vf centre = lm_vf_load(rows[0] + at), shift = {0}, square = {0};
    if (of_means)
        square = lm_vf_load(rows[0] + at + LM_LANES) * weights[0];
#pragma GCC unroll 5
    for (int k = 1; k <= radius; k++) {
        lm_vf a = lm_vf_load(rows[-k] + at) - centre, b = lm_vf_load(rows[k] + at) - centre;
        lm_vf both = of_means ? a * a + lm_vf_load(rows[-k] + at + LM_LANES) +
                                    (b * b + lm_vf_load(rows[k] + at + LM_LANES))
                              : a * a + b * b;
        shift += (a + b) * weights[k];
        square += both * weights[k];
    }
    return (spread){centre + shift, square - shift * shift};
}

LM_INLINE void across_one(const float *values, int channels, int count, lm_ssim_taps taps,
                          int radius, float *moments) {
    const float *shifted[2 * LM_SSIM_MOST_RADIUS + 1];
#pragma GCC unroll 11
    for (int k = 0; k <= 2 * radius; k++)
        shifted[k] = values + k * channels;
    for (int i = 0; i < count; i += LM_LANES, moments += LM_SSIM_MOMENTS * LM_LANES) {
        spread found = spread_of(shifted + radius, i, taps.weights, radius, false);
        lm_vf_store(moments, found.mean);
        lm_vf_store(moments + LM_LANES, found.variance);
    }
}

static void across(const float *sum, const float *difference, int channels, int count,
                   const lm_ssim_taps *taps, float *moments) {
    for (int half = 0; half < 2; half++, moments += 2 * LM_LANES)
        if (taps->radius == LM_SSIM_MOST_RADIUS)
            across_one(half ? difference : sum, channels, count, *taps, 5, moments);
        else
            across_one(half ? difference : sum, channels, count, *taps, 3, moments);
}

LM_INLINE void down_with(float *const *moments, int count, lm_ssim_taps taps, int radius,
                         float *ssim) {
    const float *rows[2 * LM_SSIM_MOST_RADIUS + 1];
#pragma GCC unroll 11
    for (int k = 0; k <= 2 * radius; k++)
        rows[k] = moments[k - radius];
    for (int i = 0; i < count; i += LM_LANES) {
        int at = i * LM_SSIM_MOMENTS;
        spread s = spread_of(rows + radius, at, taps.weights, radius, true);
        spread d = spread_of(rows + radius, at + 2 * LM_LANES, taps.weights, radius, true);
        /* Above and below, each of SSIM's two fractions is doubled. */
        lm_vf level = s.mean * s.mean + 2e-4f, gap = d.mean * d.mean;
        lm_vf texture = s.variance + 2 * taps.stabiliser;
        lm_vf_store(ssim + i, (level - gap) / (level + gap) *
                                  ((texture - d.variance) / (texture + d.variance)));
    }
}

static void down(float *const *moments, int count, const lm_ssim_taps *taps, float *ssim) {
    if (taps->radius == LM_SSIM_MOST_RADIUS)
        down_with(moments, count, *taps, 5, ssim);
    else
        down_with(moments, count, *taps, 3, ssim);
}

static double total(const float *values, int count, int *numbers) {
    lm_vf sums = {0};
    lm_vi counted = {0};
    for (int i = 0; i < count; i += LM_LANES) {
        lm_vf v = lm_vf_load(values + i);
        lm_vi counts = (v >= -INFINITY) & (lm_vi_lanes() < count - i);
        sums += (lm_vf)((lm_vi)v & counts);
        counted -= counts;
    }
    *numbers = (int)lm_vf_sum(lm_vi_float(counted));
    return lm_vf_sum(sums);
}

LM_DEFINE_KERNELS(lm_metric_kernels) = {squares, split, across, down, total};

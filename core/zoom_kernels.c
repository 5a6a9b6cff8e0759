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

/* Twice as many lanes, of 16 bits. */
typedef uint16_t words __attribute__((vector_size(4 * LM_LANES)));
enum { WORDS = 2 * LM_LANES, UNIT = 256 };

LM_INLINE words load_words(const uint8_t *from) {
#if LM_LANES == 16
    return (words)_mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)from));
#elif LM_LANES == 8
    return (words)_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)from));
#else
    uint8_t __attribute__((vector_size(WORDS))) bytes;
    memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, words);
#endif
}

/* Row `y` down an axis, in 256ths of a code. Gives the sum of its weights, which are rounded so
 * that their errors do not add up. */
LM_INLINE int down(const lm_zoom *z, int y, const uint8_t *codes, float *out) {
    enum { WAYS = 4 };
    const lm_zoom_axis *axis = &z->down;
    const int width = z->job.from.width;
    uint16_t *weights = (uint16_t *)z->ring;
    float exact = 0;
    int total = 0;
    for (size_t k = 0; k < (size_t)axis->taps; k++) {
        exact += axis->weights[k * axis->stride + y];
        total += weights[k] = (uint16_t)((int)(exact * UNIT + 0.5f) - total);
    }
    codes += (size_t)axis->firsts[y] * width;
    /* A frame is larger than the caches, and the processor does not foresee reading across rows. */
    const size_t fresh = axis->firsts[y + 1] - axis->firsts[y];
    for (int i = 0; i < width; i += WAYS * WORDS) {
        for (size_t k = axis->taps; k < axis->taps + fresh; k++)
            for (int line = 0; line < WAYS * WORDS; line += 64)
                __builtin_prefetch(codes + k * width + i + line);
        words sums[WAYS] = {{0}};
        for (size_t k = 0; k < (size_t)axis->taps; k++) {
#pragma GCC unroll 4
            for (int way = 0; way < WAYS; way++)
                sums[way] += load_words(codes + k * width + i + way * WORDS) * weights[k];
        }
#pragma GCC unroll 4
        for (int way = 0; way < WAYS; way++)
            lm_vf_store(out + i / 2 + way * LM_LANES, (lm_vf)sums[way]);
    }
    return total;
}

LM_INLINE void transpose(lm_vf square[LM_LANES]) {
    const lm_vi lanes = lm_vi_lanes(), zip = (lanes >> 1) + (lanes & 1) * LM_LANES;
#pragma GCC unroll 4
    for (int step = 1; step < LM_LANES; step *= 2) {
        lm_vf next[LM_LANES];
        LM_EACH_LANE(i)
        next[i] = lm_vf_pick(square[i / 2], square[(i + LM_LANES) / 2], zip + i % 2 * LM_LANES / 2);
        LM_EACH_LANE(i) square[i] = next[i];
    }
}

/* Between the two passes each lane holds a row, so the way across needs no gathering. */
static int band(const lm_zoom *z, const uint8_t *codes, float zero, int top) {
    const size_t width = z->job.from.width, stride = z->across.stride;
    const size_t pairs = (width + 4 * WORDS - 1) / (4 * WORDS) * 4 * LM_LANES;
    float *const rows = z->band, *const columns = z->columns;
    lm_vf black, square[LM_LANES];
    for (int i = 0; i < LM_LANES; i++)
        black[i] = zero * (float)down(z, top + i, codes, rows + i * pairs);
    for (size_t x = 0; x < width; x += WORDS) {
        LM_EACH_LANE(i) square[i] = lm_vf_load(rows + i * pairs + x / 2);
        transpose(square);
        LM_EACH_LANE(i) {
            float *to = columns + (x + 2 * i) * LM_LANES;
            lm_vf_store(to, lm_vi_float((lm_vi)square[i] & 0xffff) - black);
            lm_vf_store(to + LM_LANES, lm_vi_float((lm_vi)((lm_vu)square[i] >> 16)) - black);
        }
    }
    for (int x = 0; x < z->job.to.width; x += LM_LANES) {
        const int32_t *firsts = z->across.firsts + x;
        LM_EACH_LANE(i) square[i] = (lm_vf){0};
        for (size_t k = 0; k < (size_t)z->across.taps; k++) {
            const float *weights = z->across.weights + k * stride + x;
            LM_EACH_LANE(i)
            square[i] += lm_vf_load(columns + (firsts[i] + k) * LM_LANES) * weights[i];
        }
        transpose(square);
        LM_EACH_LANE(i) lm_vf_store(rows + i * stride + x, square[i] * (1.0f / UNIT));
    }
    return LM_LANES;
}

LM_DEFINE_KERNELS(lm_zoom_kernels) = {across, channel, band};

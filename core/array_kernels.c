#include "core/array_vector.h"

enum {
    BLOCK = 96,   /* pixels that pass through a buffer together */
    AHEAD = 1024, /* bytes that are asked for before they are needed */
};

/* Any values, however few or far apart: `count` of them, `stride` bytes from one another. */
LM_INLINE void blend_scattered(lm_precision precision, const lm_array *array, const char *from,
                               ptrdiff_t stride, lm_taps taps, size_t count, float *out) {
    size_t size = lm_precision_size(precision);
    for (size_t i = 0; i < count; i += LM_LANES) {
        ptrdiff_t lanes = LM_MIN(LM_LANES, count - i);
        lm_vf sum = {0};
        for (int k = 0; k < taps.count; k++) {
            char gathered[LM_LANES * sizeof(double)];
            const char *first = from + k * array->down + (ptrdiff_t)i * stride;
            LM_EACH_LANE(lane)
            memcpy(gathered + lane * size, first + LM_MIN(lane, lanes - 1) * stride, size);
            sum += lm_array_load(precision, gathered, lm_array_least(array)) * taps.weights[k];
        }
        memcpy(out + i, &sum, lanes * sizeof *out);
    }
}

/* `wide` vectors of values that lie side by side, added to `out` if `onto`. */
LM_INLINE void blend_step(lm_precision precision, int wide, bool onto, const lm_array *array,
                          const char *from, lm_taps taps, float *out) {
    const ptrdiff_t size = LM_LANES * lm_precision_size(precision);
    lm_vf sums[4], least = lm_array_least(array);
#pragma GCC unroll 4
    for (int j = 0; j < wide; j++)
        sums[j] = onto ? lm_vf_load(out + j * LM_LANES) : (lm_vf){0};
    for (int k = 0; k < taps.count; k++) {
#pragma GCC unroll 4
        for (int j = 0; j < wide; j++) {
            const char *at = from + k * array->down + j * size;
            __builtin_prefetch(at + AHEAD);
            sums[j] += lm_array_load(precision, at, least) * taps.weights[k];
        }
    }
#pragma GCC unroll 4
    for (int j = 0; j < wide; j++)
        lm_vf_store(out + j * LM_LANES, sums[j]);
}

LM_INLINE void blend_values(lm_precision precision, const lm_array *array, const char *from,
                            ptrdiff_t stride, lm_taps taps, size_t count, float *out) {
    /* Memory serves a few rows at once much faster than many. */
    enum { STEP = 4 * LM_LANES, ROWS = 4 };
    const size_t size = lm_precision_size(precision), whole = count / STEP * STEP;
    if (stride != (ptrdiff_t)size || count < LM_LANES) {
        blend_scattered(precision, array, from, stride, taps, count, out);
        return;
    }
    const lm_array local = *array;
    for (int k = 0; k < taps.count; k += ROWS) {
        lm_taps some = {0, LM_MIN(ROWS, taps.count - k), taps.weights + k};
        for (size_t i = 0; i < whole; i += STEP)
            blend_step(precision, 4, k > 0, &local, from + k * local.down + i * size, some,
                       out + i);
    }
    /* The last vector overlaps the one before. */
    for (size_t next = whole; next < count; next += LM_LANES) {
        size_t i = LM_MIN(next, count - LM_LANES);
        blend_step(precision, 1, false, &local, from + i * size, taps, out + i);
    }
}

static void blend_run(const lm_array *array, const char *from, ptrdiff_t stride, lm_taps taps,
                      size_t count, float *out) {
    LM_BY_PRECISION(array->precision, blend_values, array, from, stride, taps, count, out);
}

static bool is_packed(const lm_array *array) {
    lm_runs runs = lm_array_runs(array);
    return runs.planes == 1 && runs.step == array->channels;
}

static void blend(const lm_array *array, lm_taps taps, float *out) {
    const char *top = array->values + taps.first * array->down;
    const ptrdiff_t size = lm_precision_size(array->precision);
    const int channels = array->channels;
    if (is_packed(array)) {
        blend_run(array, top, size, taps, (size_t)array->width * channels, out);
        return;
    }
    lm_runs runs = lm_array_runs(array);
    ptrdiff_t stride = runs.step ? size : array->across;
    if (!runs.step)
        runs = (lm_runs){1, channels, 1};
    for (int left = 0; left < array->width; left += BLOCK, out += BLOCK * channels)
        for (int plane = 0; plane < runs.planes; plane++) {
            float run[BLOCK * LM_MAX_STEP];
            int count = LM_MIN(BLOCK, array->width - left);
            blend_run(array, top + left * array->across + plane * array->channel, stride, taps,
                      (count - 1) * runs.step + runs.channels, run);
            for (int c = 0; c < runs.channels; c++)
                for (int x = 0; x < count; x++)
                    out[x * channels + plane + c] = run[x * runs.step + c];
        }
}

/* Three vectors hold whole pixels of any size, and so start with the same channel. */
enum { PATTERN = 3 * LM_LANES };

LM_INLINE void add_values(lm_precision precision, const lm_array *array, const char *from,
                          int count, const float *pattern, float *sum) {
    const size_t size = lm_precision_size(precision);
    const lm_vf least = lm_array_least(array);
    int i = 0;
    for (; i + PATTERN <= count; i += PATTERN)
#pragma GCC unroll 3
        for (int j = 0; j < PATTERN; j += LM_LANES) {
            __builtin_prefetch(from + (i + j) * size + 2 * AHEAD);
            lm_vf values = lm_array_load(precision, from + (i + j) * size, least);
            lm_vf_store(sum + i + j, lm_vf_load(sum + i + j) + values * lm_vf_load(pattern + j));
        }
    float rest[PATTERN];
    if (i < count)
        blend_run(array, from + i * size, (ptrdiff_t)size, (lm_taps){0, 1, (float[]){1}}, count - i,
                  rest);
    for (int j = 0; j < count - i; j++)
        sum[i + j] += rest[j] * pattern[j];
}

static void add(const lm_array *array, int top, int end, const float *weights, float *sum) {
    const int channels = array->channels, length = array->width * channels;
    float pattern[PATTERN];
    for (int i = 0; i < PATTERN; i++)
        pattern[i] = weights[i % channels];
    if (is_packed(array)) {
        int rows = array->down == array->width * array->across ? end - top : 1;
        for (int y = top; y < end; y += rows, sum += rows * length)
            LM_BY_PRECISION(array->precision, add_values, array, array->values + y * array->down,
                            rows * length, pattern, sum);
        return;
    }
    for (int y = top; y < end; y++, sum += length)
        for (int left = 0; left < array->width; left += BLOCK) {
            float block[4 * BLOCK];
            lm_image part = {LM_MIN(BLOCK, array->width - left), 1, channels, block};
            lm_array window = lm_array_window(*array, left, y, (lm_size){part.width, 1});
            lm_array packed = lm_array_of(&part);
            lm_array_row(&window, 0, block);
            add_values(LM_SINGLES, &packed, packed.values, part.width * channels, pattern,
                       sum + left * channels);
        }
}

static double survey(const float *values, int count, float *peak) {
    lm_vf sums[2] = {0}, peaks = {0};
    int i = 0;
    for (; i + 2 * LM_LANES <= count; i += 2 * LM_LANES) {
        lm_vf a = lm_vf_load(values + i), b = lm_vf_load(values + i + LM_LANES);
        sums[0] += a;
        sums[1] += b;
        peaks = lm_vf_max(lm_vf_max(a, b), peaks);
    }
    for (; i < count; i += LM_LANES) {
        lm_vf v = lm_vf_select(lm_vi_lanes() < count - i, lm_vf_load(values + i), (lm_vf){0});
        sums[0] += v;
        peaks = lm_vf_max(v, peaks);
    }
    double sum = 0;
    *peak = 0;
    LM_EACH_LANE(lane) {
        sum += sums[0][lane] + sums[1][lane];
        *peak = LM_MAX(*peak, peaks[lane]);
    }
    return sum;
}

LM_DEFINE_KERNELS(lm_array_kernels) = {blend, add, survey};

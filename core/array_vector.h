/* Reading an lm_array in kernels: its values in vectors, and its means over boxes. */
#ifndef LM_CORE_ARRAY_VECTOR_H
#define LM_CORE_ARRAY_VECTOR_H

#include "core/array.h"
#include "core/vector.h"

/* Runs `call(precision, ...)` with the precision as a constant. */
#define LM_BY_PRECISION(precision, call, ...)                                                      \
    ((precision) == LM_SINGLES   ? call(LM_SINGLES, __VA_ARGS__)                                   \
     : (precision) == LM_DOUBLES ? call(LM_DOUBLES, __VA_ARGS__)                                   \
                                 : call(LM_HALVES, __VA_ARGS__))

LM_INLINE lm_vf lm_vf_load_halves(const char *from) {
#if LM_LANES == 16
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
#elif LM_LANES == 8
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
#else
    uint16_t __attribute__((vector_size(2 * LM_LANES))) halves;
    memcpy(&halves, from, sizeof halves);
    lm_vi bits = __builtin_convertvector(halves, lm_vi), size = (bits & 0x7fff) << 13;
    lm_vi scaled = (lm_vi)((lm_vf)size * 0x1p112f), special = (size >= 0x7c00 << 13) & 0x7f800000;
    return (lm_vf)(scaled | special | (lm_vi)((lm_vu)bits >> 15 << 31));
#endif
}

/* LM_LANES values that lie side by side, raised to `least`. NaN stays. */
LM_INLINE lm_vf lm_array_load(lm_precision precision, const char *from, lm_vf least) {
    lm_vf values;
    if (precision == LM_SINGLES) {
        memcpy(&values, from, sizeof values);
    } else if (precision == LM_DOUBLES) {
        double __attribute__((vector_size(8 * LM_LANES))) doubles;
        memcpy(&doubles, from, sizeof doubles);
        values = __builtin_convertvector(doubles, lm_vf);
    } else {
        values = lm_vf_load_halves(from);
    }
    return lm_vf_max(least, values);
}

LM_INLINE lm_vf lm_array_least(const lm_array *array) {
    return lm_vf_all(array->light ? 0 : -INFINITY);
}

enum { LM_MAX_STEP = 8 };

/* How vectors can take a row: as `planes` runs of values, each with a pixel every `step` values,
 * and `channels` side by side. `step` is 0 if they cannot. */
typedef struct {
    int step, planes, channels;
} lm_runs;

LM_INLINE lm_runs lm_array_runs(const lm_array *array) {
    ptrdiff_t size = lm_precision_size(array->precision), step = array->across / size;
    bool together = array->channel == size && step >= array->channels;
    bool usable = step >= 1 && step <= LM_MAX_STEP && step * size == array->across;
    return (lm_runs){usable ? (int)step : 0, together ? 1 : array->channels,
                     together ? array->channels : 1};
}

/* Texels are flat cells here, and a box's mean weighs each by what the box covers of it. One texel
 * wide, that is bilinear interpolation. */
enum { LM_BOX_TAPS = 40 };

/* Along one axis, the cells of a box in each lane. */
typedef struct {
    lm_vi first;
    int count;
    float weights[LM_BOX_TAPS][LM_LANES];
} lm_box_axis;

/* The box that blurs as much as a pixel's mean of the bilinear image does, if the pixel's sides
 * span `a` and `b` texels of this axis. Where that is hardly wider than 1, it is 1, to save a tap.
 */
LM_INLINE lm_vf lm_box_width(lm_vf a, lm_vf b) {
    lm_vf square = a * a + b * b;
    return lm_vf_select(square > 0.25f, lm_vf_sqrt(square + 1), lm_vf_all(1));
}

/* Cell i spans i to i + 1. False if a box has more than `most` cells. */
LM_INLINE bool lm_box_axis_set(lm_box_axis *axis, lm_vf centre, lm_vf width, int most) {
    lm_vf low = centre - 0.5f * width;
    axis->first = lm_vf_int(low) + (low < 0);
    lm_vf start = low - lm_vi_float(axis->first), end = start + width, share = 1 / width;
    if (lm_vi_bits(end > (float)most))
        return false;
    lm_vf before = {0};
    int k = 1;
    for (; lm_vi_bits(end > (float)k); k++) {
        lm_vf after = lm_vf_min(((float)k - start) * share, lm_vf_all(1));
        lm_vf_store(axis->weights[k - 1], after - before);
        before = after;
    }
    lm_vf_store(axis->weights[k - 1], 1 - before);
    axis->count = k;
    return true;
}

/* The lanes whose cells stray from `low` to `high` - 1. */
LM_INLINE lm_vi lm_box_axis_strays(const lm_box_axis *axis, int low, int high) {
    return (axis->first < low) | (axis->first > high - axis->count);
}

/* A box in each lane. */
typedef struct {
    lm_box_axis across, down;
    ptrdiff_t offsets[LM_LANES]; /* bytes to each one's first cell */
} lm_boxes;

LM_INLINE void lm_boxes_locate(lm_boxes *boxes, const lm_array *array) {
    typedef ptrdiff_t wide __attribute__((vector_size(LM_LANES * sizeof(ptrdiff_t))));
    wide offsets = __builtin_convertvector(boxes->down.first, wide) * array->down +
                   __builtin_convertvector(boxes->across.first * (int)array->across, wide);
    memcpy(boxes->offsets, &offsets, sizeof offsets);
}

/* The commonest case, and the one for which whole vectors are too wide. */
LM_INLINE void lm_boxes_of_four(const lm_array *array, const char *values, const lm_boxes *boxes,
                                lm_v4 means[LM_LANES]) {
    const ptrdiff_t across = array->across, down = array->down;
    const lm_v4 least = (lm_v4){0} + lm_array_least(array)[0];
    LM_EACH_LANE(i) {
        lm_v4 corners[4];
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            memcpy(&corners[k], values + boxes->offsets[i] + k / 2 * down + k % 2 * across,
                   sizeof(lm_v4));
            corners[k] = lm_v4_max(least, corners[k]);
        }
        float left = boxes->across.weights[0][i], right = boxes->across.weights[1][i];
        means[i] = (corners[0] * left + corners[1] * right) * boxes->down.weights[0][i] +
                   (corners[2] * left + corners[3] * right) * boxes->down.weights[1][i];
    }
}

/* Sums down the columns in whole vectors, then across them. So it reads up to a vector beyond each
 * row of a box. `step` is that of the array's runs, and `values` is where one starts. */
LM_INLINE void lm_boxes_means(lm_precision precision, const lm_array *array, const char *values,
                              int step, const lm_boxes *boxes, lm_v4 means[LM_LANES]) {
    const lm_box_axis *across = &boxes->across, *down = &boxes->down;
    if (precision == LM_SINGLES && across->count == 2 && down->count == 2) {
        lm_boxes_of_four(array, values, boxes, means);
        return;
    }
    lm_vf columns[LM_LANES][LM_BOX_TAPS * LM_MAX_STEP / LM_LANES + 1],
        least = lm_array_least(array);
    const ptrdiff_t *offsets = boxes->offsets;
    int vectors = (across->count * step + LM_LANES - 1) / LM_LANES;
    for (int j = 0; j < vectors; j++) {
        const char *row = values + j * LM_LANES * lm_precision_size(precision);
        lm_vf sums[LM_LANES];
        LM_EACH_LANE(i)
        sums[i] = lm_array_load(precision, row + offsets[i], least) * down->weights[0][i];
        for (int k = 1; k < down->count; k++) {
            row += array->down;
            LM_EACH_LANE(i)
            sums[i] += lm_array_load(precision, row + offsets[i], least) * down->weights[k][i];
        }
        LM_EACH_LANE(i) columns[i][j] = sums[i];
    }
    /* Spare lanes must not hold leftovers, which could be slow to multiply. */
    if ((across->count - 1) * step + 4 > vectors * LM_LANES)
        LM_EACH_LANE(i) lm_v4_store((float *)&columns[i][vectors], (lm_v4){0});
    lm_v4 sums[LM_LANES];
    LM_EACH_LANE(i) sums[i] = lm_v4_load((float *)columns[i]) * across->weights[0][i];
    for (int k = 1; k < across->count; k++)
        LM_EACH_LANE(i)
    sums[i] += lm_v4_load((float *)columns[i] + k * step) * across->weights[k][i];
    LM_EACH_LANE(i) means[i] = sums[i];
}

/* Writes exactly `count` pixels. */
LM_INLINE void lm_v4_store_pixels(float *to, const lm_v4 pixels[LM_LANES], int count,
                                  int channels) {
    if (count == LM_LANES && channels == 3) {
        /* A spare lane lands on the next pixel, which is written afterwards. */
        LM_EACH_LANE(i) memcpy(to + 3 * i, &pixels[i], (i + 1 < LM_LANES ? 4 : 3) * sizeof *to);
        return;
    }
    for (int c = 0; c < channels; c++)
        for (int i = 0; i < count; i++)
            to[i * channels + c] = pixels[i][c];
}

#endif

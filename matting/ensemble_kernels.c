#include "matting/ensemble_kernels.h"

#include "core/vector.h"

typedef uint16_t code_vector __attribute__((vector_size(2 * LM_LANES)));

enum { BLOCK = 64 };

/* Along one axis, for a block of points: the first of four pixels, and the weight of each. */
typedef struct {
    int32_t first[BLOCK];
    float weights[4][BLOCK];
} taps;

/* A point beyond an edge is brought to its mirror image, which has the same value. */
LM_INLINE void find_taps(double start, double step, int length, taps *out) {
    for (int i = 0; i < BLOCK; i += LM_LANES) {
        lm_vf at = lm_vi_float(lm_vi_lanes() + i) * (float)step + (float)start;
        at = lm_vf_max(at, -1 - at);
        at = lm_vf_min(at, (float)(2 * length - 1) - at);
        lm_vi whole = lm_vf_int(at);
        whole += lm_vi_float(whole) > at;
        const lm_vf t = at - lm_vi_float(whole);
        lm_vi_store(out->first + i, whole - 1);
        lm_vf_store(out->weights[0] + i, ((1 - 0.5f * t) * t - 0.5f) * t);
        lm_vf_store(out->weights[1] + i, (1.5f * t - 2.5f) * t * t + 1);
        lm_vf_store(out->weights[2] + i, ((2 - 1.5f * t) * t + 0.5f) * t);
        lm_vf_store(out->weights[3] + i, (0.5f * t - 0.5f) * t * t);
    }
}

LM_INLINE int reflect(int at, int length) {
    while (at < 0 || at >= length)
        at = at < 0 ? -1 - at : 2 * length - 1 - at;
    return at;
}

/* Point i's sum of four vectors, `step` floats apart. */
#define BLEND(load, first, step, axis, i)                                                          \
    ((load(first) * (axis)->weights[0][i] + load((first) + (step)) * (axis)->weights[1][i]) +      \
     (load((first) + (ptrdiff_t)2 * (step)) * (axis)->weights[2][i] +                              \
      load((first) + (ptrdiff_t)3 * (step)) * (axis)->weights[3][i]))

/* Blends point i's four rows of four pixels into one. */
LM_INLINE void blend_rows(const lm_image *image, int channels, int left, const taps *down, int i,
                          float *out) {
    const int top = down->first[i];
    if (left < 0 || top < 0 || left + 4 > image->width || top + 4 > image->height) {
        memset(out, 0, sizeof(float[4]) * channels);
        for (int k = 0; k < 16; k++) {
            const float *pixel = lm_image_at(image, reflect(left + k % 4, image->width),
                                             reflect(top + k / 4, image->height));
            for (int c = 0; c < channels; c++)
                out[k % 4 * channels + c] += pixel[c] * down->weights[k / 4][i];
        }
        return;
    }
    const ptrdiff_t stride = (ptrdiff_t)image->width * channels;
    const float *corner = image->pixels + top * stride + (ptrdiff_t)left * channels;
    if (channels == 1)
        lm_v4_store(out, BLEND(lm_v4_load, corner, stride, down, i));
    for (int k = 0; channels == 3 && k < 12; k += LM_LANES)
        lm_vf_store(out + k, BLEND(lm_vf_load, corner + k, stride, down, i));
}

/* Value k of each of LM_LANES groups of four. */
LM_INLINE lm_vf fourths(const float *groups, int k) {
    const lm_vi at = lm_vi_lanes() * 4 + k;
    return lm_vf_select(at < 2 * LM_LANES,
                        lm_vf_pick(lm_vf_load(groups), lm_vf_load(groups + LM_LANES), at),
                        lm_vf_pick(lm_vf_load(groups + (ptrdiff_t)2 * LM_LANES),
                                   lm_vf_load(groups + (ptrdiff_t)3 * LM_LANES), at));
}

LM_INLINE void sample_between(const lm_image *source, lm_sampling_line line, int channels,
                              float *out) {
    const lm_image image = *source;
    const ptrdiff_t room = channels == 1 ? 4 : 16;
    float rows[BLOCK * 16] = {0};
    taps across, down;
    for (int start = 0; start < line.count; start += BLOCK, out += (ptrdiff_t)BLOCK * channels) {
        const int count = LM_MIN(line.count - start, BLOCK);
        find_taps(line.x + start * line.dx, line.dx, image.width, &across);
        find_taps(line.y + start * line.dy, line.dy, image.height, &down);
        for (int i = 0; i < count; i++)
            blend_rows(&image, channels, across.first[i], &down, i, rows + i * room);
        for (int i = 0; channels == 3 && i < count; i++)
            lm_v4_store(out + (ptrdiff_t)i * 3, BLEND(lm_v4_load, rows + i * room, 3, &across, i));
        for (int i = 0; channels == 1 && i < count; i += LM_LANES) {
            lm_vf sum = {0};
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                sum += fourths(rows + i * room, k) * lm_vf_load(across.weights[k] + i);
            lm_vf_store(out + i, sum);
        }
    }
}

LM_INLINE bool is_whole(double value) {
    return value == (int)value;
}

LM_INLINE void sample_channels(const lm_image *image, lm_sampling_line line, int channels,
                               float *out) {
    if (!(is_whole(line.x) && is_whole(line.y) && is_whole(line.dx) && is_whole(line.dy))) {
        sample_between(image, line, channels, out);
        return;
    }
    int x = (int)line.x, y = (int)line.y;
    if (x == 0 && line.dx == 1 && line.dy == 0 && line.count == image->width) {
        memcpy(out, lm_image_row(image, reflect(y, image->height)),
               sizeof(float) * channels * line.count);
        return;
    }
    for (int i = 0; i < line.count; i++, x += (int)line.dx, y += (int)line.dy)
        memcpy(out + i * channels,
               lm_image_at(image, reflect(x, image->width), reflect(y, image->height)),
               sizeof(float) * channels);
}

static void sample(const lm_image *image, lm_sampling_line line, float *out) {
    if (image->channels == 1)
        sample_channels(image, line, 1, out);
    else
        sample_channels(image, line, 3, out);
    for (int i = 0; i < line.count * image->channels; i += LM_LANES)
        lm_vf_store(out + i, lm_vf_clamp(lm_vf_load(out + i), 0, 1));
}

static void bytes(const float *values, int count, uint8_t *out) {
    for (int i = 0; i < count; i += LM_LANES)
        lm_vi_store_bytes(out + i, lm_vf_int(lm_vf_load(values + i) * UINT8_MAX + 0.5f));
}

static void codes(const float *values, int count, uint16_t *out) {
    for (int i = 0; i < count; i += LM_LANES) {
        code_vector v = __builtin_convertvector(
            lm_vf_int(lm_vf_load(values + i) * UINT16_MAX + 0.5f), code_vector);
        memcpy(out + i, &v, sizeof v);
    }
}

/* Batcher's merge exchange, whose steps do not depend on the values. */
static void sort_lanes(lm_vf *values, int count) {
    for (int p = 1; p < count; p *= 2)
        for (int k = p; k > 0; k /= 2)
            for (int j = k & (p - 1); j + k < count; j += 2 * k)
                for (int i = j; i < j + k && i + k < count; i++)
                    if ((i ^ (i + k)) < 2 * p) {
                        lm_vf low = lm_vf_min(values[i], values[i + k]);
                        values[i + k] = lm_vf_max(values[i], values[i + k]);
                        values[i] = low;
                    }
}

/* Sums of codes are exact in a float, so members that agree give just their own value. */
LM_INLINE lm_vf mean(const lm_vf *values, int count) {
    lm_vf sum = {0};
    for (int m = 0; m < count; m++)
        sum += values[m];
    return sum / (float)count;
}

static void aggregate(const uint16_t *const *members, int count, int dropped, size_t from,
                      size_t to, float *alpha, float *disagreement) {
    lm_vf values[LM_MOST_MEMBERS];
    for (size_t at = from; at < to; at += LM_LANES) {
        for (int m = 0; m < count; m++) {
            code_vector v;
            memcpy(&v, members[m] + at, sizeof v);
            values[m] = lm_vi_float(__builtin_convertvector(v, lm_vi));
        }
        lm_vf middle = mean(values, count), squares = {0};
        for (int m = 0; m < count; m++)
            squares += (values[m] - middle) * (values[m] - middle);
        if (dropped && lm_vi_bits(squares > 0)) {
            sort_lanes(values, count);
            middle = mean(values + dropped, count - 2 * dropped);
        }
        lm_vf_store(alpha + at, middle / UINT16_MAX);
        lm_vf_store(disagreement + at, lm_vf_sqrt(squares / (float)count) * (2.f / UINT16_MAX));
    }
}

LM_DEFINE_KERNELS(lm_ensemble_kernels) = {sample, bytes, codes, aggregate};

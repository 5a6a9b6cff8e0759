#include "matting/ensemble_kernels.h"

#include "core/vector.h"

typedef uint16_t code_vector __attribute__((vector_size(2 * LM_LANES)));

LM_INLINE lm_v4 cubic_weights(float t) {
    lm_v4 w = (lm_v4){-0.5f, 1.5f, -1.5f, 0.5f} * t + (lm_v4){1, -2.5f, 2, -0.5f};
    return (w * t + (lm_v4){-0.5f, 0, 0.5f, 0}) * t + (lm_v4){0, 1, 0, 0};
}

LM_INLINE int reflect(int at, int length) {
    while (at < 0 || at >= length)
        at = at < 0 ? -1 - at : 2 * length - 1 - at;
    return at;
}

LM_INLINE lm_v4 blend(const float *first, size_t step, lm_v4 w) {
    return (lm_v4_load(first) * w[0] + lm_v4_load(first + step) * w[1]) +
           (lm_v4_load(first + 2 * step) * w[2] + lm_v4_load(first + 3 * step) * w[3]);
}

LM_INLINE void sample_point(const float *corner, size_t stride, int channels, lm_v4 across,
                            lm_v4 down, float *out) {
    if (channels == 1) {
        lm_v4 v = blend(corner, stride, down) * across;
        *out = (v[0] + v[2]) + (v[1] + v[3]);
        return;
    }
    lm_v4 left =
        blend(corner, stride, down) * across[0] + blend(corner + 3, stride, down) * across[1];
    lm_v4_store(out, left + blend(corner + 6, stride, down) * across[2] +
                         blend(corner + 9, stride, down) * across[3]);
}

LM_INLINE void sample_between(const lm_image *image, lm_sampling_line line, int channels,
                              float *out) {
    const int width = image->width, height = image->height;
    const double one = 0x1p32;
    int64_t x = (int64_t)(line.x * one), y = (int64_t)(line.y * one);
    const int64_t dx = (int64_t)(line.dx * one), dy = (int64_t)(line.dy * one);
    float patch[4 * 4 * 3 + 1] = {0};
    for (int i = 0; i < line.count; i++, x += dx, y += dy, out += channels) {
        int left = (int)(x >> 32) - 1, top = (int)(y >> 32) - 1;
        lm_v4 across = cubic_weights((float)(x & UINT32_MAX) * 0x1p-32f),
              down = cubic_weights((float)(y & UINT32_MAX) * 0x1p-32f);
        if (left >= 0 && top >= 0 && left + 4 <= width && top + 4 <= height) {
            sample_point(image->pixels + ((size_t)top * width + left) * channels,
                         (size_t)width * channels, channels, across, down, out);
            continue;
        }
        int columns[4];
        for (int k = 0; k < 4; k++)
            columns[k] = reflect(left + k, width) * channels;
        for (int row = 0; row < 4; row++) {
            const float *from = lm_image_row(image, reflect(top + row, height));
            for (int k = 0; k < 4; k++)
                memcpy(patch + (row * 4 + k) * channels, from + columns[k],
                       sizeof(float) * channels);
        }
        sample_point(patch, (size_t)4 * channels, channels, across, down, out);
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

LM_DEFINE_KERNELS(lm_ensemble_kernels) = {sample, codes, aggregate};

#include "matting/guides.h"

#include <stdbool.h>

#include "core/geometry.h"

/* Rows from each pixel to the nearest in its column whose alpha is not `solid`, up to 255. */
static void column_distances(const uint16_t *alpha, lm_size size, uint16_t solid, uint8_t *rows) {
    size_t width = size.width, count = width * size.height;
    for (size_t i = 0; i < count; i++)
        rows[i] = alpha[i] != solid ? 0 : i < width ? 255 : LM_MIN(rows[i - width] + 1, 255);
    for (size_t i = count - width; i-- > 0;)
        rows[i] = LM_MIN(rows[i], rows[i + width] + 1);
}

void lm_guide_trimap(const uint16_t *alpha, lm_size size, int radius, uint8_t *scratch,
                     uint8_t *trimap) {
    size_t count = (size_t)size.width * size.height;
    column_distances(alpha, size, 0, scratch);
    column_distances(alpha, size, UINT16_MAX, scratch + count);
    for (size_t i = 0; i < count; i++) {
        int x = (int)(i % size.width);
        const uint8_t *rows = scratch + (alpha[i] ? count : 0) + i;
        bool near = false;
        for (int dx = LM_MAX(-radius, -x); dx <= LM_MIN(radius, size.width - 1 - x) && !near; dx++)
            near = dx * dx + rows[dx] * rows[dx] <= radius * radius;
        trimap[i] = near ? 128 : alpha[i] ? 255 : 0;
    }
}

/* Nine pixels stand for each cell, which is all the accuracy that this mask calls for. */
static void shrink(const uint16_t *alpha, lm_size size, lm_size small, float *means) {
    float across = size.width / (3.f * small.width), down = size.height / (3.f * small.height);
    for (int y = 0; y < small.height; y++)
        for (int x = 0; x < small.width; x++) {
            int sum = 0;
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    sum += alpha[(size_t)((3 * y + i + 0.5f) * down) * size.width +
                                 (int)((3 * x + j + 0.5f) * across)];
            *means++ = sum / (9.f * UINT16_MAX);
        }
}

static float interpolate(const float *grid, lm_size size, float x, float y) {
    x = LM_CLAMP(x, 0, size.width - 1);
    y = LM_CLAMP(y, 0, size.height - 1);
    int left = (int)x, top = (int)y, right = left + 1 < size.width;
    const float *a = grid + top * size.width + left,
                *b = top + 1 < size.height ? a + size.width : a;
    float upper = a[0] + (a[right] - a[0]) * (x - left),
          lower = b[0] + (b[right] - b[0]) * (x - left);
    return upper + (lower - upper) * (y - top);
}

typedef struct {
    float x, y, radius, sign;
} patch;

/* Centred on the outline, if a few tries find it. */
static patch draw_patch(const float *means, lm_size small, double errors, lm_random *random) {
    for (int tries = lm_random_unit(random) < 0.4 * errors ? 256 : 0; tries > 0; tries--) {
        int x = lm_random_below(random, small.width), y = lm_random_below(random, small.height);
        if (fabsf(means[y * small.width + x] - 0.5f) < 0.45f)
            return (patch){x, y, lm_random_uniform(random, 0.03, 0.09) * small.width,
                           lm_random_below(random, 2) ? 1 : -1};
    }
    return (patch){.radius = 1};
}

void lm_guide_coarse(const uint16_t *alpha, lm_size size, lm_size small, double errors,
                     lm_random random, float *means, uint8_t *coarse) {
    enum { KNOTS = 7 };
    const lm_size knots = {KNOTS, KNOTS};
    shrink(alpha, size, small, means);
    /* Smooth fields: how far the outline moves across and down, and where it swells. */
    float fields[3][KNOTS * KNOTS], wander = 0.02f * small.width, sizes[] = {wander, wander, 0.2f};
    for (int f = 0; f < 3; f++)
        for (int i = 0; i < KNOTS * KNOTS; i++)
            fields[f][i] = (float)(lm_random_uniform(&random, -1, 1) * errors) * sizes[f];
    patch patches[] = {draw_patch(means, small, errors, &random), {0}};
    patches[1] = draw_patch(means, small, errors, &random);
    for (int y = 0; y < small.height; y++)
        for (int x = 0; x < small.width; x++) {
            float u = x * (KNOTS - 1.f) / small.width, v = y * (KNOTS - 1.f) / small.height;
            float share = interpolate(means, small, x + interpolate(fields[0], knots, u, v),
                                      y + interpolate(fields[1], knots, u, v));
            float swell = interpolate(fields[2], knots, u, v);
            for (const patch *p = patches; p < patches + LM_COUNT(patches); p++) {
                float near = 1 - ((x - p->x) * (x - p->x) + (y - p->y) * (y - p->y)) /
                                     (p->radius * p->radius);
                share += p->sign * LM_MAX(near, 0) * 1.5f;
            }
            float sure =
                LM_CLAMP((share - 0.5f + LM_CLAMP(swell, -0.2f, 0.2f)) / 0.6f + 0.5f, 0, 1);
            *coarse++ = (uint8_t)(sure * sure * (3 - 2 * sure) * 255 + 0.5f);
        }
}

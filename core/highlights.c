#include "core/highlights.h"

#include "core/geometry.h"
#include "core/percentile.h"

enum { GRID_ROWS = 32, GRID_COLUMNS = 64 };

/* Leaves room for the noise of lossy compression. */
#define AT_PEAK 0.998f

static float largest(const float *values, size_t count) {
    float most = 0;
#pragma omp simd reduction(max : most) simdlen(16)
    for (size_t i = 0; i < count; i++)
        most = LM_MAX(values[i], most);
    return most;
}

static float median_level(const lm_image *map) {
    _Alignas(LM_SLACK) float levels[GRID_ROWS * GRID_COLUMNS + LM_SLACK] = {0};
    size_t count = 0;
    for (int row = 0; row < GRID_ROWS; row++)
        for (int column = 0; column < GRID_COLUMNS; column++) {
            const float *texel = lm_image_at(map, (2 * column + 1) * map->width / 2 / GRID_COLUMNS,
                                             (2 * row + 1) * map->height / 2 / GRID_ROWS);
            levels[count] = largest(texel, 3);
            count += levels[count] > 0;
        }
    /* A whole rank needs no arithmetic, which kernel sets might round differently. */
    size_t middle = count / 2;
    return count ? lm_ranked(levels, count, (double)middle) : 0;
}

static int64_t count_at(const float *rgb, int texels, float level) {
    int64_t count = 0;
    for (int x = 0; x < texels; x++, rgb += 3)
        count += (rgb[0] >= level) + (rgb[1] >= level) + (rgb[2] >= level) >= 2;
    return count;
}

lm_highlights lm_highlights_measure(const lm_image *map) {
    lm_highlights found = {.median = median_level(map)};
    /* Only the rows from `first` to `last` can come near the peak. */
    int first = 0, last = 0;
    for (int y = 0; y < map->height; y++) {
        float most = largest(lm_image_row(map, y), 3 * (size_t)map->width);
        if (most * AT_PEAK > found.peak)
            first = y;
        found.peak = LM_MAX(found.peak, most);
        if (most >= found.peak * AT_PEAK)
            last = y;
    }
    for (int y = first; y <= last; y++)
        found.clipped += count_at(lm_image_row(map, y), map->width, found.peak * AT_PEAK);
    return found;
}

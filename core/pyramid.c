/* Filters are matched by their variance, written here times 12: a box of width w counts w^2, and
 * bilinear interpolation between texels w apart counts 2 w^2. */
#include "core/pyramid.h"

#include <string.h>

#include "core/resize.h"
#include "core/rows.h"

/* Between the variances of neighbouring levels. */
#define RATIO 1.6
/* Level 0's variance, in squared texels of the panorama: that of interpolation alone. */
#define FINEST 2.0

int lm_pyramid_width(const lm_camera *camera) {
    double footprint =
        lm_camera_footprint(camera, camera->size.width / 2.0, camera->size.height / 2.0);
    /* Powers of two let most cameras share one reduced panorama. */
    int width = 2048;
    while (width < LM_IMAGE_MAX_SIDE && width < 2 * LM_PI * sqrt(3 / footprint))
        width *= 2;
    return width;
}

/* A box with partial weights at both ends, of this variance in squared texels. */
static lm_taps box(double variance, int most_radius, float *weights) {
    double v = fmax(variance, 0) / 12;
    int whole = (int)fmin((sqrt(1 + 12 * v) - 1) / 2, most_radius - 1);
    double inner = 2 * whole + 1, outer = (whole + 1.0) * (whole + 1);
    double end = v < outer ? inner * (v - whole * (whole + 1) / 3.0) / (2 * (outer - v)) : 1;
    end = LM_CLAMP(end, 0, 1);
    int count = 2 * whole + 3;
    for (int k = 0; k < count; k++)
        weights[k] = (float)((k == 0 || k == count - 1 ? end : 1) / (inner + 2 * end));
    return (lm_taps){-whole - 1, count, weights};
}

/* Rows beyond a pole count as the last one. */
static lm_taps clamp_taps(lm_taps taps, float *weights, int y, int height) {
    for (taps.first += y; taps.first < 0; taps.first++, taps.count--, weights++)
        weights[1] += weights[0];
    for (; taps.first + taps.count > height; taps.count--)
        weights[taps.count - 2] += weights[taps.count - 1];
    taps.weights = weights;
    return taps;
}

/* `pixel` is the variance wanted on the sphere, and `grid` that wanted on the map, which shrinks
 * towards the poles; both in squared texels of `map`. */
static lm_status blur(const lm_image *map, double pixel, double grid, lm_image *level,
                      lm_error *err) {
    int width = map->width, height = map->height;
    size_t length = 3 * (size_t)width, bytes = 3 * sizeof(float);
    LM_AUTO_FREE float *padded = lm_alloc(2 * length, sizeof *padded);
    LM_AUTO_FREE float *weights = lm_alloc(width + 1, sizeof *weights);
    if (!padded || !weights)
        return LM_FAIL_MEMORY(err);
    *level =
        (lm_image){width + 2, height + 2, 3, lm_alloc((width + 2) * (size_t)(height + 2), bytes)};
    if (!level->pixels)
        return LM_FAIL_MEMORY(err);

    const lm_row_kernels *kernels = lm_row_kernels_get();
    float *row = padded + 3 * (width / 2);
    for (int y = 0; y < height; y++) {
        lm_taps taps = clamp_taps(box(pixel + grid, width / 2, weights), weights, y, height);
        kernels->blend(map->pixels, (ptrdiff_t)length, taps, length, row);
        taps = box(pixel / pow(sin((y + 0.5) * LM_PI / height), 2) + grid, width / 2, weights);
        int reach = -taps.first;
        memcpy(row - 3 * reach, row + length - 3 * reach, reach * bytes);
        memcpy(row + length, row, reach * bytes);
        float *out = lm_image_at(level, 1, y + 1);
        kernels->blend(row, 3, taps, length, out);
        memcpy(out - 3, out + length - 3, bytes);
        memcpy(out + length, out, bytes);
    }
    memcpy(lm_image_row(level, 0), lm_image_row(level, 1), level->width * bytes);
    memcpy(lm_image_row(level, height + 1), lm_image_row(level, height), level->width * bytes);
    return LM_OK;
}

static lm_status build_level(const lm_image *panorama, lm_pyramid *pyramid, int k, lm_error *err) {
    double texel = 2 * LM_PI / panorama->width, variance = pyramid->unit * pow(RATIO, k);
    /* The largest texels whose own box and interpolation leave some of the variance to spend. */
    double shrink = sqrt(variance / 3.2) / texel;
    int height = shrink < 1.15 ? panorama->height : LM_MAX((int)ceil(panorama->height / shrink), 2);
    LM_AUTO(lm_image) reduced = {0};
    const lm_image *map = panorama;
    double spent = 0;
    if (height < panorama->height) {
        LM_TRY(lm_resize_map_box(panorama, (lm_size){2 * height, height}, &reduced, err));
        map = &reduced;
        spent = 1 + pow((double)map->width / panorama->width, 2);
    }
    double square = pow(2 * LM_PI / map->width, 2);
    return blur(map, (variance - pyramid->blur) / square, pyramid->blur / square - 2 - spent,
                &pyramid->levels[k], err);
}

static int level_for(const lm_pyramid *pyramid, double footprint) {
    double k = log((footprint + pyramid->blur) / pyramid->unit) / log(RATIO);
    return (int)LM_CLAMP(k + 0.5, 0, LM_MAX_LEVELS - 1);
}

lm_status lm_pyramid_build(const lm_image *panorama, int source_width, lm_footprints footprints,
                           lm_pyramid *pyramid, lm_error *err) {
    double square = pow(2 * LM_PI / panorama->width, 2);
    /* Look-ups in the source would interpolate; a reduction has already added its window. */
    double blur =
        2 * pow(2 * LM_PI / source_width, 2) - (source_width > panorama->width) * 1.25 * square;
    *pyramid = (lm_pyramid){FINEST * square, RATIO, blur};
    pyramid->first = level_for(pyramid, footprints.least);
    pyramid->last = level_for(pyramid, footprints.most);
    for (int k = pyramid->first; k <= pyramid->last; k++)
        LM_TRY(build_level(panorama, pyramid, k, err));
    return LM_OK;
}

void lm_pyramid_free(lm_pyramid *pyramid) {
    for (int k = 0; k < LM_MAX_LEVELS; k++)
        lm_image_free(&pyramid->levels[k]);
}

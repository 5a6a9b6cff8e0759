#include "core/sphere.h"
#include "core/vector.h"
#include "gen/phone/encodings.h"

/* The sum of a row's values, less `floor` and not below 0. */
LM_INLINE double sum_above(const float *row, int length, float floor) {
    lm_vf sums = {0};
    for (int i = 0; i < length; i += LM_LANES) {
        lm_vf above = lm_vf_max(lm_vf_load(row + i) - floor, lm_vf_all(0));
        sums += (lm_vf)((lm_vi)above & (i + lm_vi_lanes() < length));
    }
    double sum = 0;
    LM_EACH_LANE(lane) sum += sums[lane];
    return sum;
}

static lm_log_target log_target(const lm_image *map, float mean, float decades, float *target) {
    size_t count = lm_image_values(map);
    int length = 3 * map->width;
    double sum = 0, flux = 0, lost = 0;
    for (int y = 0; y < map->height; y++) {
        double row = sum_above(lm_image_row(map, y), length, 0);
        sum += row;
        flux += row * lm_sphere_texel_area(y, map->width, map->height);
    }
    float scale = sum > 0 ? (float)fmin(mean * (double)count / sum, 1e30) : 1;
    float ceiling = (powf(10, decades) - 1) / scale, per_octave = 2 * log10f(2) / decades;
    for (int y = 0; y < map->height; y++)
        lost += sum_above(lm_image_row(map, y), length, ceiling) *
                lm_sphere_texel_area(y, map->width, map->height);
    for (size_t i = 0; i < count; i += LM_LANES) {
        lm_vf octaves = lm_vf_log2(lm_vf_load(map->pixels + i) * scale + 1);
        lm_vf_store(target + i, lm_vf_clamp(octaves * per_octave - 1, -1, 1));
    }
    return (lm_log_target){scale, flux > 0 ? (float)(lost / flux) : 0};
}

LM_DEFINE_KERNELS(lm_encoding_kernels) = {log_target};

#include "relight/trace/environment.h"

#include "core/sphere.h"

/* Turns `count` weights, which follow a spare value, into running sums from 0 to 1. Returns their
 * total. */
static double accumulate(float *sums, int count) {
    double total = 0;
    sums[0] = 0;
    for (int i = 1; i <= count; i++)
        sums[i] = (float)(total += sums[i]);
    for (int i = 1; i <= count; i++)
        sums[i] /= (float)total;
    return total;
}

lm_status lm_environment_create(const lm_image *map, lm_mat3 to_map, lm_environment *environment,
                                lm_error *err) {
    *environment = (lm_environment){map, to_map, lm_mat3_transpose(to_map),
                                    lm_alloc((size_t)(map->width + 1) * map->height, sizeof(float)),
                                    lm_alloc(map->height + 1, sizeof(float))};
    if (!environment->columns || !environment->rows)
        return LM_FAIL_MEMORY(err);
    double flux[3];
    lm_sphere_flux(map, flux);
    float mean = lm_luminance(
        (float[]){flux[0] / (4 * LM_PI), flux[1] / (4 * LM_PI), flux[2] / (4 * LM_PI)});
    environment->mean = mean > 1e-30f ? mean : 1;
    for (int y = 0; y < map->height; y++) {
        float *sums = environment->columns + (size_t)y * (map->width + 1);
        for (int x = 0; x < map->width; x++) {
            float above = lm_luminance(lm_image_at(map, x, y)) / environment->mean - LM_DIM_SKY;
            sums[x + 1] = LM_MAX(above, LM_LEAST_IMPORTANCE);
        }
        environment->rows[y + 1] = (float)(accumulate(sums, map->width) *
                                           lm_sphere_texel_area(y, map->width, map->height));
    }
    environment->total = (float)accumulate(environment->rows, map->height);
    return LM_OK;
}

void lm_environment_free(lm_environment *environment) {
    free(environment->columns);
    free(environment->rows);
    *environment = (lm_environment){0};
}

#include "relight/trace/environment.h"

#include "core/colour.h"
#include "core/sphere.h"

/* Never zero, so that even a black map can be drawn from. */
static double importance(const float *texel) {
    return lm_luminance(texel) + 1e-30;
}

lm_status lm_environment_create(const lm_image *map, lm_mat3 to_map, lm_environment *environment,
                                lm_error *err) {
    *environment =
        (lm_environment){map, to_map, lm_mat3_transpose(to_map),
                         lm_alloc((size_t)(map->width + 1) * map->height, sizeof(double)),
                         lm_alloc(map->height + 1, sizeof(double))};
    if (!environment->columns || !environment->rows)
        return LM_FAIL_MEMORY(err);
    environment->rows[0] = 0;
    for (int y = 0; y < map->height; y++) {
        double *sums = environment->columns + (size_t)y * (map->width + 1);
        sums[0] = 0;
        for (int x = 0; x < map->width; x++)
            sums[x + 1] = sums[x] + importance(lm_image_at(map, x, y));
        environment->rows[y + 1] =
            environment->rows[y] +
            sums[map->width] * lm_sphere_texel_area(y, map->width, map->height);
    }
    return LM_OK;
}

void lm_environment_free(lm_environment *environment) {
    free(environment->columns);
    free(environment->rows);
    *environment = (lm_environment){0};
}

static lm_arrival from_texel(const lm_environment *environment, lm_vec3 direction, int x, int y) {
    const float *texel = lm_image_at(environment->map, x, y);
    return (lm_arrival){direction, texel,
                        importance(texel) / environment->rows[environment->map->height]};
}

lm_arrival lm_environment_at(const lm_environment *environment, lm_vec3 direction) {
    const lm_image *map = environment->map;
    double u, v;
    lm_sphere_locate(lm_mat3_apply(&environment->to_map, direction), &u, &v);
    return from_texel(environment, direction, LM_MIN((int)(u * map->width), map->width - 1),
                      LM_MIN((int)(v * map->height), map->height - 1));
}

/* The interval of running sums that holds this share of their total, and how far through it is. */
static int invert(const double *sums, int count, double share, double *part) {
    double wanted = share * sums[count];
    int low = 0;
    for (int left = count; left > 1; left -= left / 2)
        low += sums[low + left / 2] <= wanted ? left / 2 : 0;
    *part = (wanted - sums[low]) / LM_MAX(sums[low + 1] - sums[low], 1e-300);
    return low;
}

lm_arrival lm_environment_draw(const lm_environment *environment, const double drawn[2]) {
    const lm_image *map = environment->map;
    double down, across;
    int y = invert(environment->rows, map->height, drawn[0], &down);
    int x =
        invert(environment->columns + (size_t)y * (map->width + 1), map->width, drawn[1], &across);
    double top = cos(LM_PI * y / map->height), bottom = cos(LM_PI * (y + 1) / map->height);
    lm_vec3 direction =
        lm_sphere_direction((x + across) / map->width, acos(top + (bottom - top) * down) / LM_PI);
    return from_texel(environment, lm_mat3_apply(&environment->from_map, direction), x, y);
}

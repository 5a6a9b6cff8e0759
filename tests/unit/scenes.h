/* Seeded images for tests. */
#ifndef LM_TESTS_SCENES_H
#define LM_TESTS_SCENES_H

#include "tests/unit/check.h"

#include "core/sphere.h"

/* Noise in 0.5..1.5, with one texel of `sun` at a random place. */
static inline lm_image noisy_map(lm_random *random, int width, int height, float sun) {
    lm_image map;
    CHECK_OK(lm_image_create(&map, width, height, 3, &err));
    for (size_t i = 0; i < lm_image_values(&map); i++)
        map.pixels[i] = (float)lm_random_uniform(random, 0.5, 1.5);
    float *at = map.pixels + 3 * lm_random_below(random, width * height);
    for (int c = 0; c < 3; c++)
        at[c] += sun;
    return map;
}

/* Each texel is 2 plus its own direction, which any filter that is centred keeps. */
static inline lm_image direction_map(int width, int height) {
    lm_image map;
    CHECK_OK(lm_image_create(&map, width, height, 3, &err));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            lm_vec3 d = lm_sphere_direction((x + 0.5) / width, (y + 0.5) / height);
            memcpy(lm_image_at(&map, x, y), (float[]){2 + d.x, 2 + d.y, 2 + d.z}, 12);
        }
    return map;
}

static inline void check_direction(const float *rgb, lm_vec3 expected, double tolerance) {
    lm_vec3 stored = {rgb[0] - 2, rgb[1] - 2, rgb[2] - 2};
    CHECK_NEAR(lm_vec3_length(lm_vec3_sub(stored, lm_vec3_unit(expected))), 0, tolerance);
}

static inline void check_flux(const lm_image *map, const lm_image *source, double tolerance) {
    double kept[3], given[3];
    lm_sphere_flux(map, kept);
    lm_sphere_flux(source, given);
    for (int c = 0; c < 3; c++)
        CHECK_NEAR(kept[c] / given[c], 1, tolerance);
}

#endif

#include "tests/unit/check.h"

#include "core/harmonics.h"
#include "core/sphere.h"

static lm_image random_map(lm_random *random, int width, int height) {
    lm_image map;
    CHECK_OK(lm_image_create(&map, width, height, 3, &err));
    for (size_t i = 0; i < lm_image_values(&map); i++)
        map.pixels[i] = (float)exp2(lm_random_uniform(random, -8, 8));
    return map;
}

/* The definition, texel by texel, with the published constants, as seen from a turned frame. */
static void check_projection(const lm_harmonics *harmonics, const lm_image *map, lm_mat3 to_old) {
    lm_mat3 to_new = lm_mat3_transpose(to_old);
    double sums[9][3] = {0};
    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++) {
            lm_vec3 d = lm_mat3_apply(
                &to_new, lm_sphere_direction((x + 0.5) / map->width, (y + 0.5) / map->height));
            const double basis[] = {0.282095,
                                    0.488603 * d.y,
                                    0.488603 * d.z,
                                    0.488603 * d.x,
                                    1.092548 * d.x * d.y,
                                    1.092548 * d.y * d.z,
                                    0.315392 * (3 * d.z * d.z - 1),
                                    1.092548 * d.x * d.z,
                                    0.546274 * (d.x * d.x - d.y * d.y)};
            for (int k = 0; k < 9; k++)
                for (int c = 0; c < 3; c++)
                    sums[k][c] += basis[k] * lm_image_at(map, x, y)[c] *
                                  lm_sphere_texel_area(y, map->width, map->height);
        }
    for (int k = 0; k < 9; k++)
        for (int c = 0; c < 3; c++)
            CHECK_NEAR(harmonics->rgb[k][c], sums[k][c], 1e-5 * sums[0][c]);
}

TEST(projection_and_turning_follow_the_definition_at_any_size) {
    lm_random random = seeded(1);
    for (int height = 1; height < 40; height++) {
        LM_AUTO(lm_image) map = random_map(&random, 1 + lm_random_below(&random, 80), height);
        lm_harmonics harmonics;
        CHECK_OK(lm_harmonics_project(&map, &harmonics, &err));
        check_projection(&harmonics, &map, lm_mat3_diagonal(1, 1, 1));

        lm_mat3 mirror = lm_mat3_diagonal(height % 2 ? -1 : 1, 1, 1);
        lm_mat3 turn = lm_mat3_multiply(lm_mat3_pose(height, 2 * height, 3 * height), mirror);
        lm_harmonics turned = lm_harmonics_turn(&harmonics, &turn);
        check_projection(&turned, &map, turn);
    }
}

TEST(huge_radiance_does_not_overflow) {
    LM_AUTO(lm_image) map = {0};
    CHECK_OK(lm_image_create(&map, 64, 32, 3, &err));
    for (size_t i = 0; i < lm_image_values(&map); i++)
        map.pixels[i] = 3e38f;
    lm_harmonics harmonics;
    CHECK_OK(lm_harmonics_project(&map, &harmonics, &err));
    CHECK_NEAR(harmonics.rgb[0][1] / 3e38, sqrt(4 * LM_PI), 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(projection_and_turning_follow_the_definition_at_any_size),
        cmocka_unit_test(huge_radiance_does_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

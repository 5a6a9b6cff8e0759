/* Cameras, pyramids, turntables and percentiles, in every kernel set. */
#include "tests/unit/scenes.h"

#include "core/colour.h"
#include "core/percentile.h"
#include "core/turntable.h"

static const float ONES[] = {1, 1, 1};

static lm_mat3 any_rotation(lm_random *random, bool level) {
    lm_mat3 pose =
        lm_mat3_pose(lm_random_uniform(random, -4, 4), level ? 0 : lm_random_uniform(random, -2, 2),
                     level ? 0 : lm_random_uniform(random, -4, 4));
    return lm_mat3_multiply(pose, lm_mat3_diagonal(lm_random_below(random, 2) ? 1 : -1, 1, 1));
}

static lm_camera any_camera(lm_random *random) {
    lm_size size = {20 + lm_random_below(random, 300), 20 + lm_random_below(random, 40)};
    if (lm_random_below(random, 3) == 0)
        return lm_camera_latlong(size, lm_random_uniform(random, -0.7, 0.7));
    lm_camera camera = lm_camera_pinhole(size, lm_random_uniform(random, 0.1, 2.4), LM_LONG_SIDE);
    if (lm_random_below(random, 2) == 0)
        CHECK_OK(lm_camera_fisheye(size, lm_random_uniform(random, 0.1, 4), LM_DIAGONAL,
                                   (double[]){-0.03, 0.004, 0, 0}, &camera, &err));
    return camera;
}

TEST(projection_undoes_rays) {
    lm_random random = seeded(1);
    for (int i = 0; i < 1000; i++) {
        lm_camera camera = any_camera(&random);
        double x = lm_random_uniform(&random, 0, camera.size.width), u;
        double y = lm_random_uniform(&random, 0, camera.size.height), v;
        CHECK(lm_camera_project(&camera, lm_vec3_scale(lm_camera_ray(&camera, x, y), 3), &u, &v),
              "the ray missed");
        CHECK_NEAR(hypot(u - x, v - y), 0, 1e-7);
    }
}

TEST(footprints_add_up_to_the_frustum) {
    lm_camera camera = lm_camera_pinhole((lm_size){192, 256}, 120 * LM_DEGREE, LM_LONG_SIDE);
    double sum = 0;
    for (int y = 0; y < 256; y++)
        for (int x = 0; x < 192; x++)
            sum += lm_camera_footprint(&camera, x + 0.5, y + 0.5);
    CHECK_NEAR(sum, 4 * asin(sin(60 * LM_DEGREE) * sin(atan(0.75 * sqrt(3)))), 1e-3);
}

TEST(every_pixel_looks_along_its_ray) {
    lm_random random = seeded(2);
    LM_AUTO(lm_image) map = direction_map(512, 256);
    EACH_KERNEL_SET
    for (int i = 0; i < 12; i++) {
        lm_camera camera = any_camera(&random);
        lm_mat3 rotation = any_rotation(&random, false);
        lm_footprints footprints = {0};
        lm_camera_footprints(&camera, &footprints);
        LM_AUTO(lm_pyramid) pyramid = {0};
        LM_AUTO(lm_image) view = {0};
        CHECK_OK(lm_pyramid_build(&map, 512, footprints, &pyramid, &err));
        CHECK_OK(lm_image_create(&view, camera.size.width, camera.size.height, 3, &err));
        lm_pyramid_view(&pyramid, &camera, &rotation, ONES, view.pixels);
        for (int y = 0; y < view.height; y++)
            for (int x = 0; x < view.width; x++) {
                lm_vec3 ray = lm_mat3_apply(&rotation, lm_camera_ray(&camera, x + 0.5, y + 0.5));
                /* Within a pixel of a pole, the blur along its rows stands in for one across it. */
                bool polar = hypot(ray.x, ray.z) < (0.05 + 3 * sqrt(footprints.most)) * fabs(ray.y);
                check_direction(lm_image_at(&view, x, y), ray,
                                polar ? 0.01 + sqrt(footprints.most)
                                      : 2e-4 + 0.1 * sqrt(footprints.most));
            }
    }
}

TEST(maps_keep_flux_in_any_orientation) {
    lm_random random = seeded(3);
    EACH_KERNEL_SET
    for (int i = 0; i < 40; i++) {
        int height = 2 + lm_random_below(&random, 120);
        lm_size size = {2 + lm_random_below(&random, 80), 2 + lm_random_below(&random, 40)};
        LM_AUTO(lm_image) panorama = noisy_map(&random, 2 * height, height, 1e6f);
        LM_AUTO(lm_turntable) turntable = {0};
        LM_AUTO(lm_image) map = {0};
        CHECK_OK(lm_turntable_build(&panorama, size, i % 2, &turntable, &err));
        CHECK_OK(lm_image_create(&map, size.width, size.height, 3, &err));
        lm_mat3 rotation = any_rotation(&random, i % 2);
        lm_turntable_draw(&turntable, &rotation, 0, ONES, map.pixels);
        check_flux(&map, &panorama, 1e-4);
    }
}

TEST(maps_turn_and_mirror_as_their_rotation_says) {
    lm_random random = seeded(4);
    LM_AUTO(lm_image) panorama = direction_map(600, 300);
    LM_AUTO(lm_image) map = direction_map(128, 64);
    for (int level = 0; level < 2; level++) {
        LM_AUTO(lm_turntable) turntable = {0};
        CHECK_OK(lm_turntable_build(&panorama, (lm_size){128, 64}, level, &turntable, &err));
        for (int i = 0; i < 10; i++) {
            lm_mat3 rotation = any_rotation(&random, level);
            lm_turntable_draw(&turntable, &rotation, 0, ONES, map.pixels);
            for (int y = 4; y < 60; y++)
                for (int x = 0; x < 128; x++) {
                    lm_vec3 d = lm_sphere_direction((x + 0.5) / 128, (y + 0.5) / 64);
                    check_direction(lm_image_at(&map, x, y), lm_mat3_apply(&rotation, d),
                                    level ? 2e-3 : 2e-2);
                }
        }
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

TEST(percentiles_match_sorting) {
    lm_random random = seeded(5);
    EACH_KERNEL_SET
    for (int count = 1; count < 30000; count += count < 400 ? 1 : 1999) {
        LM_AUTO_FREE float *sorted = lm_alloc(count + 1, sizeof *sorted);
        LM_AUTO_FREE float *values = lm_alloc(count, sizeof *values);
        CHECK(values && sorted, "out of memory");
        for (int i = 0; i < count; i++)
            sorted[i] = values[i] = count % 3 ? (float)exp(5 * lm_random_normal(&random))
                                              : (float)lm_random_below(&random, 4);
        qsort(sorted, count, sizeof *sorted, ascending);
        sorted[count] = 0;
        double percent = count % 5 ? lm_random_uniform(&random, 0, 100) : 100 * (count % 2);
        double rank = (count - 1) * percent / 100, low = sorted[(int)rank];
        double expected = low + (sorted[(int)rank + 1] - low) * (rank - floor(rank));
        CHECK_NEAR(lm_percentile(values, count, percent), expected, 1e-6 * expected);
    }
}

TEST(luminances_match_the_plain_sum) {
    lm_random random = seeded(6);
    EACH_KERNEL_SET
    for (int count = 1; count < 70; count++) {
        LM_AUTO(lm_image) image = noisy_map(&random, count, 1, 0);
        LM_AUTO_FREE float *luminances = lm_alloc(count, sizeof *luminances);
        CHECK(luminances, "out of memory");
        lm_colour_luminances(image.pixels, count, luminances);
        for (int i = 0; i < count; i++)
            CHECK_NEAR(luminances[i], lm_luminance(image.pixels + 3 * i), 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(projection_undoes_rays),
        cmocka_unit_test(footprints_add_up_to_the_frustum),
        cmocka_unit_test(every_pixel_looks_along_its_ray),
        cmocka_unit_test(maps_keep_flux_in_any_orientation),
        cmocka_unit_test(maps_turn_and_mirror_as_their_rotation_says),
        cmocka_unit_test(percentiles_match_sorting),
        cmocka_unit_test(luminances_match_the_plain_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/scenes.h"

#include "core/camera_vector.h"
#include "core/crop.h"
#include "core/repair.h"

/* Any that is accepted, however strongly it bends. */
static lm_camera any_fisheye(lm_random *random, int most) {
    for (;;) {
        lm_size size = {1 + lm_random_below(random, most), 1 + lm_random_below(random, most)};
        double fov = lm_random_uniform(random, 0.1, 2 * LM_PI), k[4];
        for (int i = 0; i < 4; i++)
            k[i] = lm_random_uniform(random, -0.5, 0.5) / pow(fov / 2, 2 * i + 2);
        lm_camera camera;
        if (lm_camera_fisheye(size, fov, lm_random_below(random, 5), k, &camera, &err) == LM_OK)
            return camera;
    }
}

TEST(a_ray_within_the_rim_comes_back_and_no_other_is_seen) {
    lm_random random = seeded(1);
    for (int i = 0; i < 5000; i++) {
        lm_camera camera = any_fisheye(&random, 2000);
        lm_vec3 ray = {lm_random_normal(&random), lm_random_normal(&random),
                       lm_random_normal(&random)};
        double x, y;
        if (lm_camera_project(&camera, ray, &x, &y))
            CHECK(lm_vec3_angle(ray, (lm_vec3){0, 0, -1}) <= camera.rim, "seen beyond the rim");
        CHECK_NEAR(lm_vec3_angle(ray, lm_camera_ray(&camera, x, y)), 0, 1e-9);
    }
}

TEST(vectors_agree_with_plain_arithmetic) {
    lm_random random = seeded(2);
    for (int i = 0; i < 5000; i++) {
        lm_camera camera = any_fisheye(&random, 2000);
        lm_lens lens = lm_lens_of(&camera);
        float y = i % 9 ? (float)lm_random_unit(&random) * lens.height : lens.cy;
        lm_vf x = lm_vf_all(lens.cx), u, v;
        for (int lane = 1; lane < LM_LANES; lane++)
            x[lane] = (float)lm_random_unit(&random) * lens.width;
        lm_vf3 rays = lm_lens_rays(lens, x, y);
        lm_lens_beams beams = lm_lens_fisheye_rays(lens, x, y);
        lm_vf inside = lm_lens_project(lens, rays, &u, &v);
        for (int lane = 0; lane < LM_LANES; lane++) {
            lm_vec3 ray = {rays.x[lane], rays.y[lane], rays.z[lane]};
            CHECK_NEAR(lm_vec3_angle(ray, lm_camera_ray(&camera, x[lane], y)), 0, 3e-5);
            lm_vec3 step = lm_vec3_sub(lm_camera_ray(&camera, x[lane] + 1e-4, y + 1e-4),
                                       lm_camera_ray(&camera, x[lane] - 1e-4, y - 1e-4));
            lm_vec3 told = {beams.right.x[lane] + beams.down.x[lane],
                            beams.right.y[lane] + beams.down.y[lane],
                            beams.right.z[lane] + beams.down.z[lane]};
            double missed = lm_vec3_length(lm_vec3_sub(told, lm_vec3_scale(step, 1 / 2e-4)));
            CHECK(ray.z > 0.999 || missed < 0.01 * lm_vec3_length(told), "a wrong derivative");
            double column, row;
            bool seen = lm_camera_project(&camera, ray, &column, &row);
            CHECK(seen == (inside[lane] >= 0) || fabsf(inside[lane]) < 0.05f, "they disagree");
            if (seen)
                CHECK_NEAR(hypot(u[lane] - column, v[lane] - row) / camera.fx, 0, 2e-5);
        }
    }
}

TEST(footprints_add_up_to_the_cap) {
    lm_camera camera;
    CHECK_OK(lm_camera_fisheye((lm_size){200, 160}, 220 * LM_DEGREE, LM_SHORT_SIDE,
                               (double[]){-0.04, 0.002, 0, 0}, &camera, &err));
    LM_AUTO(lm_image) sizes = {0};
    CHECK_OK(lm_image_create(&sizes, 200, 160, 1, &err));
    for (int y = 0; y < 160; y++)
        for (int x = 0; x < 200; x++)
            *lm_image_at(&sizes, x, y) = (float)lm_camera_footprint(&camera, x + 0.5, y + 0.5);
    lm_camera_blank(&camera, &sizes);
    double sum = 0;
    for (size_t i = 0; i < lm_image_area(&sizes); i++)
        sum += sizes.pixels[i];
    CHECK_NEAR(sum, 2 * LM_PI * (1 - cos(110 * LM_DEGREE)), 5e-3);
}

TEST(a_crop_stays_within_the_rows_that_it_names) {
    lm_random random = seeded(3);
    EACH_KERNEL_SET for (int round = 0; round < 60; round++) {
        LM_AUTO(lm_image) map = noisy_map(&random, 256, 128, 0);
        LM_AUTO(lm_image) view = {0};
        lm_framing framing = {any_fisheye(&random, 60),
                              lm_mat3_pose(round, lm_random_uniform(&random, 0, 1.6), round)};
        lm_array array = lm_array_of(&map);
        for (int y = lm_crop_lowest_row(&array, &framing) + 1; y < map.height; y++)
            for (int i = 0; i < 3 * map.width; i++)
                lm_image_row(&map, y)[i] = 1e18f;
        CHECK_OK(lm_crop(&array, &framing, &view, &err));
        CHECK(!lm_repair_shows_faults(&view), "round %d read too low", round);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_within_the_rim_comes_back_and_no_other_is_seen),
        cmocka_unit_test(vectors_agree_with_plain_arithmetic),
        cmocka_unit_test(footprints_add_up_to_the_cap),
        cmocka_unit_test(a_crop_stays_within_the_rows_that_it_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "gen/phone/dimmer.h"
#include "gen/phone/policy.h"
#include "tests/unit/check.h"

TEST(dimming_follows_its_formula_at_any_width_and_stays_inside) {
    const lm_dimming light = {{0.6, 0, -0.8}, {{1, 2, 3}, {4, 0.5f, 0.25f}}};
    lm_mat3 turn = lm_mat3_pose(1, 0.3, 0.2);
    EACH_KERNEL_SET for (int width = 1; width < 40; width += 3) {
        lm_size size = {width, 3};
        lm_camera camera =
            width % 2 ? lm_camera_pinhole(size, 2, LM_LONG_SIDE) : lm_camera_latlong(size, 0);
        LM_AUTO_FREE float *rgb = lm_alloc(9 * width + 3, sizeof *rgb);
        CHECK(rgb, "out of memory");
        for (int i = 0; i < 9 * width + 3; i++)
            rgb[i] = 2;
        lm_dim(&light, &camera, &turn, rgb);
        for (int i = 0; i < 9 * width; i++) {
            int x = i / 3 % width, y = i / 3 / width;
            lm_vec3 ray = lm_mat3_apply(&turn, lm_camera_ray(&camera, x + 0.5, y + 0.5));
            double t = LM_CLAMP(0.5 + lm_vec3_dot(lm_vec3_unit(ray), light.axis), 0, 1);
            double first = light.sides[0][i % 3], second = light.sides[1][i % 3];
            CHECK_NEAR(rgb[i], 2 * (first + (second - first) * t * t * (3 - 2 * t)), 1e-3);
        }
        CHECK_NEAR(rgb[9 * width], 2, 0);
    }
}

/* Whatever it sees, at uneven times and in frames of any size. */
TEST(a_policy_keeps_between_its_shortest_and_longest_interval) {
    lm_random random = seeded(1);
    for (int round = 0; round < 20; round++) {
        lm_policy_settings settings = {0};
        CHECK_OK(lm_options_reset(lm_policy_options, &settings, &err));
        settings.kind = LM_ADAPTIVE;
        settings.shortest = lm_random_uniform(&random, 1, 2);
        lm_policy policy;
        lm_policy_start(&policy, &settings);
        lm_size size = {1 + lm_random_below(&random, 40), 1 + lm_random_below(&random, 40)};
        LM_AUTO_FREE uint8_t *codes = lm_alloc(size.width * size.height, 3);
        CHECK(codes, "out of memory");
        lm_taken frame = {codes, .placed.camera.size = size, .exposure = 1};
        double time = 0, opened = 0;
        bool before = true;
        for (int i = 0; i < 600; i++) {
            if (i == 0 || lm_random_below(&random, 1 + round * round) == 0)
                memset(codes, lm_random_below(&random, 256), 3 * size.width * size.height);
            CHECK_OK(lm_policy_show(&policy, LM_FRONT, &frame, &(lm_glimpse){0}, &err));
            bool on = lm_policy_decide(&policy, time, NULL, 0);
            CHECK_OK(lm_policy_show(&policy, LM_BACK, &frame, &(lm_glimpse){0}, &err));
            CHECK(time - opened < settings.longest + 0.2, "off for %g s", time - opened);
            if (on && !before) {
                CHECK(time - opened > settings.shortest - 0.2, "again in %g s", time - opened);
                opened = time;
            }
            before = on;
            time += lm_random_uniform(&random, 0, 0.2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dimming_follows_its_formula_at_any_width_and_stays_inside),
        cmocka_unit_test(a_policy_keeps_between_its_shortest_and_longest_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

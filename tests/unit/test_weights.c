#include "core/sphere.h"
#include "relight/weights.h"
#include "tests/unit/check.h"

enum { WIDTH = 128, HEIGHT = 64, MOST = 331 };

static float map[WIDTH * HEIGHT * 3 + LM_SLACK], weights[MOST][3];
static lm_vec3 lamps[MOST];

static void fill(float radiance) {
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        map[i] = radiance;
}

static void spread_evenly(int count) {
    for (int i = 0; i < count; i++)
        lamps[i] = lm_sphere_lattice(i, count);
}

static double weigh(int count, lm_mat3 to_map) {
    lm_cells *cells;
    CHECK_OK(lm_cells_create(lamps, count, &to_map, (lm_size){WIDTH, HEIGHT}, 2, &cells, &err));
    double share = lm_cells_weigh(cells, map, weights[0]);
    lm_cells_free(cells);
    return share;
}

static double total(int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i][1];
    return sum;
}

TEST(even_tables_leave_out_nothing) {
    fill(1);
    for (int count = MOST; count >= 4; count = count * 2 / 3) {
        spread_evenly(count);
        CHECK_NEAR(weigh(count, lm_mat3_pose(count, 1, 2)), 0, 0);
        CHECK_NEAR(total(count), 4, 1e-5);
    }
}

TEST(a_white_sphere_under_an_even_sky_is_one) {
    fill(1);
    spread_evenly(MOST);
    weigh(MOST, lm_mat3_pose(0, 0, 0));
    for (int n = 0; n < 1000; n++) {
        double value = 0;
        for (int i = 0; i < MOST; i++)
            value += weights[i][0] * fmax(0, lm_vec3_dot(lamps[i], lm_sphere_lattice(n, 1000)));
        CHECK_NEAR(value, 1, 0.005);
    }
}

TEST(a_sun_keeps_its_flux_and_its_direction) {
    lm_random random = seeded(1);
    spread_evenly(MOST);
    for (int round = 0; round < 12; round++) {
        int x = lm_random_below(&random, WIDTH), y = lm_random_below(&random, HEIGHT);
        fill(0);
        map[(y * WIDTH + x) * 3 + 1] = 173000;
        lm_mat3 to_map = lm_mat3_pose(round, 0.3 * round, 0.1);
        weigh(MOST, to_map);
        CHECK_NEAR(total(MOST) * LM_PI / lm_sphere_texel_area(y, WIDTH, HEIGHT), 173000, 1);
        lm_vec3 sun = lm_sphere_direction((x + 0.5) / WIDTH, (y + 0.5) / HEIGHT);
        for (int i = 0; i < MOST; i++)
            if (weights[i][1] > 0)
                CHECK_NEAR(lm_vec3_angle(lm_mat3_apply(&to_map, lamps[i]), sun), 0, 10 * LM_DEGREE);
    }
}

TEST(repeated_lamps_share_their_cell) {
    fill(1);
    spread_evenly(20);
    CHECK_NEAR(weigh(20, lm_mat3_pose(0, 0, 0)), 0, 0);
    float whole = weights[7][0];
    lamps[20] = lamps[7];
    weigh(21, lm_mat3_pose(0, 0, 0));
    CHECK_NEAR(weights[7][0], whole / 2, 0);
    CHECK_NEAR(weights[20][0], whole / 2, 0);
}

TEST(a_ring_stands_for_its_inside_and_not_for_the_back) {
    for (int i = 0; i < 8; i++)
        lamps[i] = lm_vec3_unit((lm_vec3){cos(i * LM_PI / 4), sin(i * LM_PI / 4), -1.2});
    fill(1);
    double share = weigh(8, lm_mat3_pose(0, 0, 0));
    CHECK_NEAR(total(8), 4 * (1 - share), 1e-5);
    CHECK_NEAR(share, (1 + cos(61 * LM_DEGREE)) / 2, 0.02);
    fill(0);
    map[(HEIGHT / 2 * WIDTH + WIDTH / 2) * 3] = 1;
    CHECK_NEAR(weigh(8, lm_mat3_pose(0, 0, 0)), 0, 0);
    CHECK_NEAR(weigh(8, lm_mat3_pose(LM_PI, 0, 0)), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_tables_leave_out_nothing),
        cmocka_unit_test(a_white_sphere_under_an_even_sky_is_one),
        cmocka_unit_test(a_sun_keeps_its_flux_and_its_direction),
        cmocka_unit_test(repeated_lamps_share_their_cell),
        cmocka_unit_test(a_ring_stands_for_its_inside_and_not_for_the_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

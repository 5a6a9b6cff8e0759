#include "tests/unit/check.h"

#include "core/repair.h"
#include "core/sphere.h"

typedef struct {
    lm_image map;
    uint8_t *valid;
    lm_repairs repairs;
} subject;

static void subject_free(subject *s) {
    lm_image_free(&s->map);
    free(s->valid);
}

static lm_vec3 direction(const lm_image *map, int x, int y) {
    return lm_sphere_direction((x + 0.5) / map->width, (y + 0.5) / map->height);
}

/* Harmonic below the horizon: it is linear in the stereographic projection about the nadir. */
static float harmonic(lm_vec3 d, int channel) {
    return (float)(2 + channel + (d.x + 0.5 * d.z) / (1 + fabs(d.y)));
}

static subject smooth(int width) {
    subject s = {0};
    CHECK_OK(lm_image_create(&s.map, width, width / 2, 3, &err));
    for (int y = 0; y < s.map.height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 3; c++)
                lm_image_at(&s.map, x, y)[c] = harmonic(direction(&s.map, x, y), c);
    return s;
}

/* Wraps at the seam. */
static void paint(subject *s, int left, int top, int width, int height, float value) {
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            for (int c = 0; c < 3; c++)
                lm_image_at(&s->map, (x + s->map.width) % s->map.width, y)[c] = value;
}

/* Darkens a ragged disc whose centre is `tilt` degrees off the nadir, with an edge `soft` degrees
 * wide. Returns how many texels it touched. */
static int64_t punch(subject *s, double radius, double tilt, double soft) {
    int64_t touched = 0;
    for (int y = 0; y < s->map.height; y++)
        for (int x = 0; x < s->map.width; x++) {
            lm_vec3 d = direction(&s->map, x, y);
            double angle = acos(d.z * sin(tilt * LM_PI / 180) - d.y * cos(tilt * LM_PI / 180));
            double beyond = angle * 180 / LM_PI - radius * (1 + 0.05 * sin(9 * atan2(d.x, d.z)));
            double kept = LM_CLAMP(beyond / (soft + 1e-9), 0, 1);
            for (int c = 0; c < 3; c++)
                lm_image_at(&s->map, x, y)[c] *= (float)kept;
            touched += kept < 1;
        }
    return touched;
}

/* Returns the count of invalid texels. */
static int64_t repair(subject *s) {
    CHECK_OK(lm_repair(&s->map, &s->valid, &s->repairs, &err));
    assert_int_equal(s->valid != NULL, lm_repairs_invalidate(s->repairs));
    for (size_t i = 0; i < lm_image_values(&s->map); i++)
        CHECK(!signbit(s->map.pixels[i]) && s->map.pixels[i] <= LM_BRIGHTEST, "value %zu", i);
    int64_t invalid = 0;
    for (size_t i = 0; s->valid && i < lm_image_area(&s->map); i++) {
        CHECK(s->valid[i] <= 1, "mark %d is left", s->valid[i]);
        invalid += !s->valid[i];
    }
    return invalid;
}

static double worst_error(const subject *s) {
    double worst = 0;
    for (int y = 0; y < s->map.height; y++)
        for (int x = 0; x < s->map.width; x++)
            for (int c = 0; c < 3; c++)
                worst = fmax(worst, fabsf(lm_image_at(&s->map, x, y)[c] -
                                          harmonic(direction(&s->map, x, y), c)));
    return worst;
}

TEST(the_kernel_stops_at_the_first_fault) {
    const float faults[] = {NAN, -NAN, INFINITY, -INFINITY, -1e-40f, -0.0f, 1.001e20f};
    float values[300];
    EACH_KERNEL_SET
    for (size_t at = 0; at < LM_COUNT(values); at++) {
        for (size_t i = 0; i < LM_COUNT(values); i++)
            values[i] = (float[]){0, 1e-40f, 1, LM_BRIGHTEST}[i % 4];
        values[at] = faults[at % LM_COUNT(faults)];
        assert_int_equal(lm_repair_kernels_get()->count_sound(values, LM_COUNT(values)), at);
        assert_int_equal(lm_repair_kernels_get()->count_sound(values, at / 2), at / 2);
    }
}

TEST(negatives_become_valid_zeros) {
    LM_AUTO(subject) s = smooth(64);
    paint(&s, 3, 4, 2, 3, -0.5f);
    paint(&s, 9, 9, 1, 1, -0.0f);
    assert_int_equal(repair(&s), 0);
    assert_int_equal(s.repairs.negative, 6);
    CHECK_NEAR(lm_image_at(&s.map, 3, 4)[1], 0, 0);
}

TEST(nan_is_filled_from_its_rim_alone) {
    LM_AUTO(subject) s = smooth(256);
    paint(&s, -9, 80, 20, 17, NAN);
    lm_image_at(&s.map, 100, 30)[1] = NAN;
    paint(&s, 12, 88, 1, 1, 1e6f);
    assert_int_equal(repair(&s), 341);
    assert_int_equal(s.repairs.nan, 341);
    for (int c = 0; c < 3; c++) {
        CHECK_NEAR(lm_image_at(&s.map, 100, 30)[c], harmonic(direction(&s.map, 100, 30), c),
                   c == 1 ? 1e-3 : 0);
        lm_image_at(&s.map, 12, 88)[c] = harmonic(direction(&s.map, 12, 88), c);
    }
    CHECK_NEAR(worst_error(&s), 0, 0.05);
}

TEST(an_overflowed_sun_takes_the_brightest_of_its_rim) {
    LM_AUTO(subject) s = smooth(128);
    paint(&s, -4, 10, 8, 8, INFINITY);
    paint(&s, 0, 12, 1, 1, 3e38f);
    paint(&s, -5, 9, 1, 1, 60000);
    paint(&s, 60, 10, 1, 1, 90000);
    paint(&s, 30, 30, 1, 1, -INFINITY);
    assert_int_equal(repair(&s), 65);
    assert_int_equal(s.repairs.infinite, 65);
    CHECK_NEAR(lm_image_at(&s.map, 3, 17)[0], 60000, 0);
    CHECK_NEAR(lm_image_at(&s.map, 0, 12)[2], 60000, 0);
    CHECK_NEAR(lm_image_at(&s.map, 30, 30)[0], 0, 0);
}

TEST(a_sharp_hole_is_marked_exactly_and_filled_harmonically) {
    for (int i = 0; i < 7; i++) {
        LM_AUTO(subject) s = smooth((int[]){128, 486, 1024, 3100}[i / 2]);
        int64_t black = punch(&s, 30, i % 2 * 15, 0);
        paint(&s, 5, s.map.height - 4, 1, 1, 1e-6f);
        assert_int_equal(repair(&s), black);
        assert_int_equal(s.repairs.hole, black);
        CHECK_NEAR(worst_error(&s), 0, 0.05);
        /* Streaks would meet at the nadir. */
        for (int x = 0; x < s.map.width; x++)
            CHECK_NEAR(lm_image_at(&s.map, x, s.map.height - 1)[0],
                       lm_image_at(&s.map, 0, s.map.height - 1)[0], 0.002 + 6.0 / s.map.width);
    }
}

TEST(a_dark_fringe_joins_the_hole) {
    LM_AUTO(subject) s = smooth(512);
    int64_t touched = punch(&s, 30, 5, 2.5);
    assert_in_range(repair(&s), touched, touched + 3 * 512);
    CHECK_NEAR(worst_error(&s), 0, 0.1);
}

TEST(other_black_is_no_hole) {
    /* A sky map; a spike past the limit; stray texels; one row; a patch clear of the bottom. */
    const int patches[][4] = {{0, 128, 512, 128},
                              {7, 170, 100, 86},
                              {9, 254, 20, 2},
                              {0, 255, 512, 1},
                              {0, 220, 512, 30}};
    for (size_t i = 0; i < LM_COUNT(patches); i++) {
        LM_AUTO(subject) s = smooth(512);
        const int *patch = patches[i];
        paint(&s, patch[0], patch[1], patch[2], patch[3], 0);
        assert_int_equal(repair(&s), 0);
        CHECK_NEAR(lm_image_at(&s.map, patch[0], patch[1])[0], 0, 0);
    }
}

TEST(any_damage_leaves_bounded_values_and_spares_the_rest) {
    lm_random random = seeded(7);
    for (int trial = 0; trial < 1500; trial++) {
        LM_AUTO(subject) s = smooth(2 + lm_random_below(&random, 70));
        if (trial % 2)
            punch(&s, lm_random_uniform(&random, 5, 50), 8, trial % 7);
        for (int n = lm_random_below(&random, 6); n > 0; n--) {
            int top = lm_random_below(&random, s.map.height);
            paint(&s, lm_random_below(&random, s.map.width), top,
                  1 + lm_random_below(&random, s.map.width),
                  1 + lm_random_below(&random, s.map.height - top),
                  (float[]){NAN, INFINITY, -INFINITY, -1, 0}[lm_random_below(&random, 5)]);
        }
        LM_AUTO(lm_image) before = {0};
        CHECK_OK(lm_image_copy(&s.map, &before, &err));
        int64_t invalid = repair(&s);
        assert_int_equal(invalid, s.repairs.nan + s.repairs.infinite + s.repairs.hole);
        for (size_t i = 0; i < lm_image_values(&before); i++) {
            CHECK(s.map.pixels[i] < 5.2f, "%g is brighter than the source", s.map.pixels[i]);
            if (!s.valid || s.valid[i / 3])
                CHECK_NEAR(s.map.pixels[i], fmaxf(before.pixels[i], 0), 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kernel_stops_at_the_first_fault),
        cmocka_unit_test(negatives_become_valid_zeros),
        cmocka_unit_test(nan_is_filled_from_its_rim_alone),
        cmocka_unit_test(an_overflowed_sun_takes_the_brightest_of_its_rim),
        cmocka_unit_test(a_sharp_hole_is_marked_exactly_and_filled_harmonically),
        cmocka_unit_test(a_dark_fringe_joins_the_hole),
        cmocka_unit_test(other_black_is_no_hole),
        cmocka_unit_test(any_damage_leaves_bounded_values_and_spares_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

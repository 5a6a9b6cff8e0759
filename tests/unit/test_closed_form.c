#include "matting/closed_form.h"
#include "matting/errors.h"
#include "matting/foreground.h"
#include "matting/trimap.h"
#include "tests/unit/check.h"

static lm_image filled(lm_size size, int channels, float value) {
    lm_image image;
    CHECK_OK(lm_image_create(&image, size.width, size.height, channels, &err));
    for (size_t i = 0; i < lm_image_values(&image); i++)
        image.pixels[i] = value;
    return image;
}

static lm_image noise(lm_size size, int channels, uint64_t seed) {
    lm_image image = filled(size, channels, 0);
    lm_random random = seeded(seed);
    for (size_t i = 0; i < lm_image_values(&image); i++)
        image.pixels[i] = (float)lm_random_unit(&random);
    return image;
}

/* Background at the left edge and subject at the right. */
static lm_image sides(lm_size size) {
    lm_image trimap = filled(size, 1, LM_TRIMAP_UNKNOWN);
    for (int y = 0; y < size.height; y++)
        *lm_image_at(&trimap, 0, y) = 0, *lm_image_at(&trimap, size.width - 1, y) = 1;
    return trimap;
}

TEST(a_prior_that_is_affine_in_colour_is_kept_and_spread) {
    const lm_size size = {37, 41};
    LM_AUTO(lm_image) image = noise(size, 3, 1), trimap = filled(size, 1, LM_TRIMAP_UNKNOWN);
    LM_AUTO(lm_image) prior = filled(size, 1, 0), weight = filled(size, 1, 0);
    for (size_t i = 0; i < lm_image_area(&image); i++) {
        prior.pixels[i] = 0.5f + 0.3f * image.pixels[3 * i] - 0.4f * image.pixels[3 * i + 2];
        weight.pixels[i] = i % 11 ? 0 : 0.5f;
    }
    EACH_KERNEL_SET {
        LM_AUTO(lm_image) alpha = {0};
        lm_closed_form_report report;
        CHECK_OK(lm_closed_form_solve(&(lm_closed_form_problem){&image, &trimap, &prior, &weight},
                                      NULL, &alpha, &report, &err));
        assert_true(report.converged);
        for (size_t i = 0; i < lm_image_area(&alpha); i++)
            CHECK_NEAR(alpha.pixels[i], prior.pixels[i], 1e-4);
    }
}

TEST(threads_change_no_bit_and_width_adds_few_iterations) {
    const lm_size size = {1100, 130};
    LM_AUTO(lm_image) image = noise(size, 1, 2), trimap = sides(size), one = {0}, two = {0};
    const lm_closed_form_problem problem = {&image, &trimap};
    lm_closed_form_report report;
    CHECK_OK(lm_closed_form_solve(&problem, NULL, &one, &report, &err));
    CHECK_OK(
        lm_closed_form_solve(&problem, &(lm_closed_form_settings){.threads = 2}, &two, NULL, &err));
    assert_true(report.converged && report.iterations < 20);
    assert_memory_equal(one.pixels, two.pixels, lm_image_area(&one) * sizeof(float));
}

TEST(every_small_size_is_solved_split_and_scored) {
    for (int i = 0; i < 120; i++) {
        const lm_size size = {3 + i % 20, 3 + i / 20};
        LM_AUTO(lm_image) image = noise(size, i % 2 ? 1 : 3, i), trimap = sides(size);
        LM_AUTO(lm_image) alpha = {0}, front = {0};
        lm_closed_form_report report;
        CHECK_OK(lm_closed_form_solve(&(lm_closed_form_problem){&image, &trimap}, NULL, &alpha,
                                      &report, &err));
        assert_true(report.converged);
        CHECK_OK(lm_foreground_estimate(&image, &alpha, 1, &front, NULL, &err));
        CHECK_NEAR(*lm_image_at(&front, size.width - 1, 1), *lm_image_at(&image, size.width - 1, 1),
                   0);
        double sad = 0;
        for (size_t k = 0; k < lm_image_area(&alpha); k++)
            sad += fabsf(alpha.pixels[k] - trimap.pixels[k]);
        EACH_KERNEL_SET {
            lm_matte_errors errors;
            CHECK_OK(lm_matte_errors_measure(&alpha, &trimap, &trimap, &errors, &err));
            CHECK_NEAR(errors.sad, sad / 1000, 1e-7);
            assert_int_equal(errors.pixels, report.unknown);
        }
    }
}

TEST(a_band_is_a_disc_around_the_outline) {
    LM_AUTO(lm_image) mask = filled((lm_size){31, 25}, 1, 0), trimap = {0};
    *lm_image_at(&mask, 20, 9) = 1;
    CHECK_OK(lm_trimap_from_mask(&mask, 12, &trimap, &err));
    for (int y = 0; y < mask.height; y++)
        for (int x = 0; x < mask.width; x++)
            if (fabs(hypot(x - 20, y - 9) - 11.8) > 0.3)
                assert_int_equal(lm_trimap_is_unknown(*lm_image_at(&trimap, x, y)),
                                 hypot(x - 20, y - 9) < 11.8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prior_that_is_affine_in_colour_is_kept_and_spread),
        cmocka_unit_test(threads_change_no_bit_and_width_adds_few_iterations),
        cmocka_unit_test(every_small_size_is_solved_split_and_scored),
        cmocka_unit_test(a_band_is_a_disc_around_the_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

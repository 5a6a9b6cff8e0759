/* The scores on every kernel set, at sizes that end inside a vector, on arrays with no slack. */
#include "audit/score_pair.h"
#include "tests/unit/check.h"

static void *random_bytes(lm_random *random, size_t count, int below) {
    uint8_t *bytes = malloc(count);
    CHECK(bytes, "no memory");
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)lm_random_below(random, below);
    return bytes;
}

static float *as_floats(const uint8_t *codes, size_t count) {
    float *values = malloc(count * sizeof *values);
    CHECK(values, "no memory");
    for (size_t i = 0; i < count; i++)
        values[i] = codes[i] / 64.f;
    return values;
}

static void check_codes(lm_comparison codes, lm_comparison floats) {
    double sum = 0, count = 0, mse[LM_REGIONS], ssim[LM_REGIONS], expected[LM_REGIONS];
    const uint8_t *a = codes.predicted, *b = codes.truth;
    for (int i = 0; i < codes.width * codes.height * codes.channels; i++)
        if (!codes.valid || codes.valid[i / codes.channels]) {
            sum += (a[i] - b[i]) * (a[i] - b[i]);
            count++;
        }
    codes.weighting = LM_BY_TEXEL;
    CHECK_OK(lm_metrics_mse(&codes, mse, &err));
    CHECK_NEAR(mse[LM_WHOLE], sum / count, 1e-9);
    codes.weighting = LM_BY_SOLID_ANGLE;
    for (lm_ssim_window window = 0; window <= LM_WINDOW_UNIFORM; window++) {
        CHECK_OK(lm_metrics_ssim(&codes, 64, window, ssim, &err));
        CHECK_OK(lm_metrics_ssim(&floats, 1, window, expected, &err));
        CHECK(isnan(ssim[LM_WHOLE]) == isnan(expected[LM_WHOLE]), "only one is empty");
        if (!isnan(ssim[LM_WHOLE]))
            CHECK_NEAR(ssim[LM_WHOLE], expected[LM_WHOLE], 1e-5);
    }
}

static void check_size(lm_size size, lm_random random) {
    static const lm_option options[] = {LM_SCORE_OPTIONS, {0}};
    size_t area = (size_t)size.width * size.height;
    LM_AUTO_FREE uint8_t *a = random_bytes(&random, 3 * area, 256);
    LM_AUTO_FREE uint8_t *b = random_bytes(&random, 3 * area, 256);
    LM_AUTO_FREE uint8_t *valid = random_bytes(&random, area, 256);
    LM_AUTO_FREE uint8_t *seen = random_bytes(&random, area, 2);
    LM_AUTO_FREE float *x = as_floats(a, 3 * area), *y = as_floats(b, 3 * area);
    lm_score_settings settings = {.meter = size.width % 2};
    CHECK_OK(lm_options_reset(options, &settings, &err));
    lm_scores plain = {0}, found;
    EACH_KERNEL_SET {
        check_codes((lm_comparison){a, b, LM_OF_UINT8, size.width, size.height, 3, valid},
                    (lm_comparison){x, y, LM_OF_FLOATS, size.width, size.height, 3, valid});
        CHECK_OK(lm_score_one(&(lm_score_pair){x, y, size, valid, seen, 2}, &settings,
                              set ? &found : &plain, &err));
        for (int i = 0; set && i < LM_FIGURES; i++)
            if (!isnan(plain.values[i]) || !isnan(found.values[i]))
                CHECK_NEAR(found.values[i], plain.values[i], 1e-4 * (1 + fabs(plain.values[i])));
    }
}

TEST(kernel_sets_agree_at_any_size) {
    static const lm_size sizes[] = {{1, 1}, {2, 1}, {5, 3}, {17, 9}, {64, 32}, {263, 131}};
    for (size_t i = 0; i < LM_COUNT(sizes); i++)
        check_size(sizes[i], seeded(i));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernel_sets_agree_at_any_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

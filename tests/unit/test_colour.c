#include "tests/unit/check.h"

#include "core/colour.h"
#include "core/geometry.h"

TEST(codes_match_the_exact_curves_at_every_length) {
    lm_random random = seeded(1);
    EACH_KERNEL_SET
    for (int count = 1; count < 200; count++) {
        float *linear = malloc(count * sizeof *linear), gamma = count % 2 ? LM_SRGB : 2.4f;
        uint8_t *codes = malloc(count);
        CHECK(linear && codes, "out of memory");
        for (int i = 0; i < count; i++)
            linear[i] = (float)exp2(lm_random_uniform(&random, -16, 1));
        lm_colour_codes(linear, count, 0.75f, gamma, codes);
        for (int i = 0; i < count; i++)
            CHECK_NEAR(codes[i], 255 * lm_colour_encode(fmin(0.75 * linear[i], 1), gamma), 0.525);
        free(linear);
        free(codes);
    }
}

TEST(values_outside_the_range_are_clipped) {
    EACH_KERNEL_SET {
        uint8_t codes[5];
        lm_colour_codes((float[]){NAN, -1, 0, INFINITY, 1}, 5, 1, LM_SRGB, codes);
        assert_memory_equal(codes, ((uint8_t[]){0, 0, 0, 255, 255}), 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codes_match_the_exact_curves_at_every_length),
        cmocka_unit_test(values_outside_the_range_are_clipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

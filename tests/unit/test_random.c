#include "tests/unit/check.h"

#include "core/memory.h"

enum { DRAWS = 100000 };

TEST(bits_are_those_of_splitmix64) {
    lm_random random = {0};
    assert_int_equal(lm_random_bits(&random), 0xe220a8397b1dcdaf);
    assert_int_equal(lm_random_bits(&random), 0x6e789e6aa1b965f4);
}

TEST(every_part_of_the_key_gives_another_stream) {
    lm_random first = seeded(1);
    lm_random streams[] = {first,
                           seeded(2),
                           lm_random_start(1, (lm_hash){1, 0}, 0),
                           lm_random_start(1, (lm_hash){0, 1}, 0),
                           lm_random_start(1, (lm_hash){0}, 1),
                           lm_random_for(first, "yaw"),
                           lm_random_for(first, "pitch"),
                           lm_random_at(first, 0),
                           lm_random_at(first, 1)};
    for (size_t i = 0; i < LM_COUNT(streams); i++)
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(streams[i].key, streams[j].key);
}

TEST(a_purpose_ignores_what_its_parent_has_drawn) {
    lm_random used = seeded(1);
    lm_random_bits(&used);
    lm_random a = lm_random_for(used, "yaw"), b = lm_random_for(seeded(1), "yaw");
    assert_int_equal(lm_random_bits(&a), lm_random_bits(&b));
}

/* Draws once from each of many samples' streams, as a recipe does. */
static void check_moments(lm_distribution d, double mean, double deviation) {
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        double value = lm_distribution_draw(&d, lm_random_start(1, (lm_hash){0}, i));
        CHECK(value >= d.low && value <= d.high, "%g is out of bounds", value);
        sum += value;
        squares += (value - mean) * (value - mean);
    }
    CHECK_NEAR(sum / DRAWS, mean, 4 * deviation / sqrt(DRAWS));
    CHECK_NEAR(sqrt(squares / DRAWS), deviation, 0.01 * deviation);
}

TEST(draws_have_their_distributions_moments) {
    check_moments((lm_distribution){LM_FIXED, 1, {5}, 5, 5}, 5, 0);
    check_moments((lm_distribution){LM_UNIFORM, 2, {-2, 4}, -2, 4}, 1, sqrt(3));
    check_moments((lm_distribution){LM_CHOICE, 3, {0, 0, 3}, 0, 3}, 1, sqrt(2));
    check_moments((lm_distribution){LM_NORMAL, 2, {1, 2}, -7, 9}, 1, 2);
    /* Cut at its mean, a bell is half-normal: no draws pile up on the bound. */
    check_moments((lm_distribution){LM_NORMAL, 2, {0, 1}, 0, 4}, sqrt(M_2_PI), sqrt(1 - M_2_PI));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_are_those_of_splitmix64),
        cmocka_unit_test(every_part_of_the_key_gives_another_stream),
        cmocka_unit_test(a_purpose_ignores_what_its_parent_has_drawn),
        cmocka_unit_test(draws_have_their_distributions_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

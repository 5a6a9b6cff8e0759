#include "tests/unit/check.h"

#include "core/text.h"

TEST(a_number_is_finite_and_takes_its_spaces_along) {
    const char *at = "  -1.5e2 \t, 3";
    double value;
    assert_true(lm_text_number(&at, &value) && value == -150);
    assert_string_equal(at, ", 3");
    const char *others[] = {"", "x", "inf", "nan", "1e999"};
    for (int i = 0; i < 5; i++)
        assert_false(lm_text_number(&others[i], &value));
}

TEST(distance_counts_edits) {
    assert_int_equal(lm_text_distance("kitten", "sitting"), 3);
    assert_int_equal(lm_text_distance("pitch", "ptich"), 1);
    assert_int_equal(lm_text_distance("Skip-Bad", "skip_bad"), 0);
    assert_int_equal(lm_text_distance("", "fov"), 3);
}

TEST(distance_is_symmetric_and_zero_only_for_equals) {
    lm_random random = seeded(1);
    for (int trial = 0; trial < 1000; trial++) {
        char words[2][5] = {0};
        for (int w = 0; w < 2; w++)
            for (int i = lm_random_below(&random, 5); i-- > 0;)
                words[w][i] = (char)('a' + lm_random_below(&random, 3));
        int edits = lm_text_distance(words[0], words[1]);
        assert_int_equal(edits, lm_text_distance(words[1], words[0]));
        assert_int_equal(edits == 0, strcmp(words[0], words[1]) == 0);
    }
}

TEST(a_suffix_matches_in_any_case) {
    assert_true(lm_text_ends_with("a/Sky.EXR", ".exr"));
    assert_false(lm_text_ends_with("exr", ".exr"));
    assert_false(lm_text_ends_with("sky.exr.txt", ".exr"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_is_finite_and_takes_its_spaces_along),
        cmocka_unit_test(distance_counts_edits),
        cmocka_unit_test(distance_is_symmetric_and_zero_only_for_equals),
        cmocka_unit_test(a_suffix_matches_in_any_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

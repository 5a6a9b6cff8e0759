#include "tests/unit/check.h"

#include "core/memory.h"
#include "core/options.h"

typedef struct {
    bool flag;
    int whole, choice;
    int64_t seed;
    double real, reals[3];
    lm_size size;
    lm_distribution angle;
    lm_texts texts;
} settings;

static const lm_option table[] = {
    {LM_OPTION("skip-bad", FLAG, settings, flag, NULL, "")},
    {LM_OPTION("whole", INT, settings, whole, "7", "")},
    {LM_OPTION("seed", LONG, settings, seed, NULL, "")},
    {LM_OPTION("real", REAL, settings, real, "0.5", ""), .max = 1},
    {LM_OPTION("reals", REALS, settings, reals, NULL, ""), .count = 3},
    {LM_OPTION("choice", CHOICE, settings, choice, "cube", ""), .choices = "lat-long|cube"},
    {LM_OPTION("size", SIZE, settings, size, NULL, "")},
    {LM_OPTION("angle", DISTRIBUTION, settings, angle, NULL, ""), .min = -90, .max = 90},
    {LM_OPTION("texts", TEXTS, settings, texts, NULL, "")},
    {0},
};

static settings s;

static lm_status set(const char *name, const char *text) {
    return lm_option_parse(lm_options_find(table, name), text, &s, &err);
}

TEST(defaults_are_parsed_like_any_value) {
    settings fresh = {0};
    CHECK_OK(lm_options_reset(table, &fresh, &err));
    assert_true(fresh.whole == 7 && fresh.real == 0.5 && fresh.choice == 1);
    assert_int_equal(fresh.angle.kind, LM_UNSET);
}

TEST(names_are_found_in_any_spelling) {
    assert_ptr_equal(lm_options_find(table, "Skip_Bad"), table);
    assert_null(lm_options_find(table, "skip"));
    assert_string_equal(lm_options_nearest(table, "angel"), "angle");
}

TEST(values_are_read_as_people_type_them) {
    CHECK_OK(set("skip-bad", "Yes"));
    CHECK_OK(set("whole", "1e3"));
    CHECK_OK(set("seed", "9007199254740991"));
    CHECK_OK(set("choice", "LAT_LONG"));
    CHECK_OK(set("reals", "[1, -2.5,3e2]"));
    assert_true(s.flag && s.whole == 1000 && s.seed == 9007199254740991 && s.choice == 0);
    assert_true(s.reals[0] == 1 && s.reals[1] == -2.5 && s.reals[2] == 300);
    const char *sizes[] = {"192x256", "192 X 256", "192×256", "[192, 256]"};
    for (int i = 0; i < 4; i++) {
        s.size = (lm_size){0};
        CHECK_OK(set("size", sizes[i]));
        assert_true(s.size.width == 192 && s.size.height == 256);
    }
}

TEST(there_is_no_choice_past_the_last) {
    int length;
    assert_null(lm_option_choice(&(lm_option){.choices = "a|b"}, 2, &length));
}

TEST(a_distribution_knows_its_bounds) {
    static const struct {
        const char *text;
        unsigned kind;
        double low, high;
    } cases[] = {
        {"5", LM_FIXED, 5, 5},
        {"[5, 5]", LM_FIXED, 5, 5},
        {"uniform(-1, 2)", LM_UNIFORM, -1, 2},
        {"normal(80, 5)", LM_NORMAL, 60, 90},
        {"choice(4, -1, 2)", LM_CHOICE, -1, 4},
    };
    for (size_t i = 0; i < LM_COUNT(cases); i++) {
        CHECK_OK(set("angle", cases[i].text));
        assert_int_equal(s.angle.kind, cases[i].kind);
        assert_true(s.angle.low == cases[i].low && s.angle.high == cases[i].high);
    }
}

TEST(doubtful_values_are_refused) {
    static const char *const cases[][3] = {
        {"skip-bad", "maybe", "neither true nor false"},
        {"whole", "5.000", "not a whole number"},
        {"whole", "5,000", "no thousands separator"},
        {"whole", "3000000000", "too large"},
        {"seed", "9007199254740993", "too large"},
        {"real", "0,5", "use a decimal point"},
        {"real", "nan", "not a number"},
        {"real", "1.01", "give 0 to 1"},
        {"reals", "[1, 2]", "3 numbers"},
        {"reals", "[1, 2, 3, 4]", "3 numbers"},
        {"choice", "ball", "lat-long|cube"},
        {"size", "192", "WIDTHxHEIGHT"},
        {"size", "[1.5, 2]", "whole pixels"},
        {"angle", "[2, 1]", "backwards"},
        {"angle", "[0, 91]", "out of range"},
        {"angle", "[1, 2, 3]", "choice(a, b, ...)"},
        {"angle", "normal(0, -1)", "negative"},
    };
    for (size_t i = 0; i < LM_COUNT(cases); i++)
        CHECK_FAILS(set(cases[i][0], cases[i][1]), LM_BAD_USAGE, cases[i][2]);
}

TEST(texts_add_up_to_a_limit) {
    for (int i = 0; i < LM_MAX_TEXTS; i++)
        CHECK_OK(set("texts", "x"));
    CHECK_FAILS(set("texts", "x"), LM_BAD_USAGE, "more than 256");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_parsed_like_any_value),
        cmocka_unit_test(names_are_found_in_any_spelling),
        cmocka_unit_test(values_are_read_as_people_type_them),
        cmocka_unit_test(there_is_no_choice_past_the_last),
        cmocka_unit_test(a_distribution_knows_its_bounds),
        cmocka_unit_test(doubtful_values_are_refused),
        cmocka_unit_test(texts_add_up_to_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

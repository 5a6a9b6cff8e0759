#include "tests/unit/check.h"

#include "core/hash.h"

TEST(a_hash_is_xxh3_128_in_its_usual_spelling) {
    assert_string_equal(lm_hash_format(lm_hash_bytes("", 0)).text,
                        "99aa06d3014798d86001c324468d497f");
    assert_string_equal(lm_hash_format(lm_hash_bytes("abc", 3)).text,
                        "06b05ab6733a618578af5f94892f3950");
}

TEST(text_gives_back_the_hash_and_sorts_like_it) {
    lm_random random = seeded(1);
    for (int i = 0; i < 200; i++) {
        lm_hash a = {lm_random_bits(&random) >> i % 64, lm_random_bits(&random)}, read;
        lm_hash b = {i % 2 ? a.high : lm_random_bits(&random), lm_random_bits(&random)};
        assert_true(lm_hash_parse(lm_hash_format(a).text, &read) && lm_hash_equal(a, read));
        assert_int_equal(lm_hash_compare(a, read), 0);
        assert_int_equal(lm_hash_compare(a, b) < 0,
                         strcmp(lm_hash_format(a).text, lm_hash_format(b).text) < 0);
        assert_false(lm_hash_equal(lm_hash_join(a, b), lm_hash_join(b, a)));
    }
}

TEST(other_text_is_no_hash) {
    lm_hash hash;
    assert_false(lm_hash_parse(NULL, &hash));
    assert_false(lm_hash_parse("99aa06d3014798d86001c324468d497", &hash));
    assert_false(lm_hash_parse("99aa06d3014798d86001c324468d497f ", &hash));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hash_is_xxh3_128_in_its_usual_spelling),
        cmocka_unit_test(text_gives_back_the_hash_and_sorts_like_it),
        cmocka_unit_test(other_text_is_no_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

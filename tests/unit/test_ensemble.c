#include "core/words.h"
#include "matting/ensemble.h"
#include "tests/unit/check.h"

static int compare_codes(const void *a, const void *b) {
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

/* Away from the edges a cubic keeps a ramp, so any slip in the geometry shows. */
static void ramps_come_back(lm_size size, int channels) {
    const lm_ensemble_views views = {{3, {1, 0.6, 1.7}}, {4, {0, 90, -31, 187}}, true};
    const lm_layer layer = channels == 3 ? LM_LAYER_IMAGE : LM_LAYER_MASK;
    LM_AUTO(lm_ensemble_shot) shot = {&views};
    lm_image *ramp = &shot.layers[layer];
    CHECK_OK(lm_image_create(ramp, size.width, size.height, channels, &err));
    for (size_t i = 0; i < lm_image_values(ramp); i++) {
        size_t x = i / channels % size.width, y = i / channels / size.width;
        ramp->pixels[i] = i % channels == 1 ? 0 : 0.012f * (float)x + 0.007f * (float)y;
    }
    CHECK_OK(lm_ensemble_shot_scale(&shot, 2, &err));
    LM_AUTO(lm_ensemble) ensemble = {&views, size};
    for (int view = 0; view < lm_ensemble_view_count(&views); view++) {
        LM_AUTO(lm_image) shown = {0};
        CHECK_OK(lm_ensemble_shot_show(&shot, view, layer, &shown, &err));
        for (size_t i = 0; i < lm_image_area(&shown); i++)
            shown.pixels[i] = shown.pixels[(i + 1) * channels - 1];
        shown.channels = 1;
        CHECK_OK(lm_ensemble_add(&ensemble, view, &shown, &err));
        for (int y = 0; y < size.height; y++)
            for (int x = 0; x < size.width; x++) {
                bool inside = x > 5 && y > 5 && x < size.width - 6 && y < size.height - 6;
                double back = ensemble.members[view][y * size.width + x] / 65535.0;
                CHECK_NEAR(back, *lm_image_at(ramp, x, y), (inside ? 0.001 : 0.012));
            }
    }
}

TEST(views_undo) {
    const lm_size sizes[] = {{45, 28}, {31, 50}, {1, 1}, {2, 7}};
    EACH_KERNEL_SET {
        for (size_t i = 0; i < 2 * LM_COUNT(sizes); i++)
            ramps_come_back(sizes[i / 2], i % 2 ? 3 : 1);
    }
}

static void aggregate_matches(int count, lm_random *random) {
    enum { AREA = 19 };
    LM_AUTO(lm_ensemble) ensemble = {.size = {AREA, 1}};
    for (int m = 0; m < count; m++) {
        ensemble.members[m] = lm_alloc(AREA, sizeof(uint16_t));
        CHECK(ensemble.members[m], "out of memory");
        for (int i = 0; i < AREA; i++)
            ensemble.members[m][i] = i ? (uint16_t)(65535 * lm_random_unit(random)) : UINT16_MAX;
    }
    const double trim = 0.5 * lm_random_unit(random);
    const int dropped = (int)(trim * count);
    LM_AUTO(lm_image) alpha = {0}, spread = {0};
    CHECK_OK(lm_ensemble_aggregate(&ensemble, trim, 1, &alpha, &spread, &err));
    assert_true(alpha.pixels[0] == 1 && spread.pixels[0] == 0);
    for (int i = 0; i < AREA; i++) {
        uint16_t sorted[LM_MOST_MEMBERS] = {0};
        double sum = 0;
        for (int m = 0; m < count; m++)
            sorted[m] = ensemble.members[m][i];
        qsort(sorted, count, sizeof *sorted, compare_codes);
        for (int m = dropped; m < count - dropped; m++)
            sum += sorted[m];
        CHECK_NEAR(alpha.pixels[i], sum / (count - 2 * dropped) / 65535, 1e-6);
    }
}

TEST(any_number_of_members_is_trimmed) {
    lm_random random = seeded(1);
    EACH_KERNEL_SET {
        for (int count = 1; count <= LM_MOST_MEMBERS; count++)
            aggregate_matches(count, &random);
    }
}

TEST(quoted_words_split_again) {
    static const char letters[] = "ab '\"\\$\t*";
    lm_random random = seeded(2);
    for (int trial = 0; trial < 500; trial++) {
        LM_AUTO(lm_words) words = {0}, again = {0};
        for (int i = 0; i < 3; i++) {
            char word[6] = {0};
            for (int k = lm_random_below(&random, 6); k-- > 0;)
                word[k] = letters[lm_random_below(&random, 9)];
            lm_words_add(&words, "%s", word);
        }
        LM_AUTO_FREE char *line = lm_words_line(&words);
        CHECK_OK(lm_words_split(line, &again, &err));
        assert_int_equal(again.count, 3);
        for (size_t i = 0; i < again.count; i++)
            assert_string_equal(again.items[i], words.items[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(views_undo),
                                       cmocka_unit_test(any_number_of_members_is_trimmed),
                                       cmocka_unit_test(quoted_words_split_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

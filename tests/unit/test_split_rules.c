#include "tests/unit/scratch.h"

#include "formats/table.h"
#include "splits/assign.h"
#include "splits/blocks.h"
#include "splits/placing.h"

TEST(blocks_are_contiguous_and_apart) {
    for (int trial = 0; trial < 2000; trial++) {
        lm_random random = seeded(trial);
        int count = 1 + lm_random_below(&random, 200), sizes[LM_SPLITS + 1] = {0};
        lm_split_settings settings = {lm_random_below(&random, 4) / 10.0,
                                      lm_random_below(&random, 4) / 10.0,
                                      .blocks.gap = lm_random_below(&random, 12)};
        int64_t numbers[200] = {0};
        lm_split splits[200];
        for (int i = 1; i < count; i++)
            numbers[i] = numbers[i - 1] + lm_random_below(&random, 3);
        bool fits = lm_blocks_cut(&settings, numbers, count, splits);
        for (int i = 0, last = 0; i < count; i++) {
            sizes[splits[i]]++;
            if (splits[i] == LM_GAP)
                continue;
            assert_true(
                splits[i] == splits[last] ||
                (splits[i] > splits[last] && numbers[i] - numbers[last] > settings.blocks.gap));
            last = i;
        }
        assert_true(fits || count < 150);
        assert_true(fits ? sizes[LM_TRAIN] > 0 : sizes[LM_TRAIN] == count);
        assert_true(!fits || sizes[LM_TEST] >= settings.test * count - 0.5);
        assert_true(!fits || sizes[LM_VAL] >= settings.val * count - 0.5);
    }
}

TEST(blocks_grow_within_and_outwards) {
    lm_split splits[] = {LM_GAP, LM_TRAIN, LM_GAP, LM_TRAIN, LM_GAP, LM_TEST, LM_GAP, LM_GAP};
    lm_split grown[] = {LM_TRAIN, LM_TRAIN, LM_TRAIN, LM_TRAIN, LM_GAP, LM_TEST, LM_TEST, LM_TEST};
    lm_blocks_grow(LM_COUNT(splits), splits);
    assert_memory_equal(splits, grown, sizeof grown);
}

enum { MOST = 3000, STRATA = 12 };

TEST(every_stratum_is_within_one_of_its_due) {
    static lm_group groups[MOST];
    for (int trial = 0; trial < 60; trial++) {
        lm_random random = seeded(trial);
        int count = 20 + lm_random_below(&random, trial % 6 ? 200 : MOST - 20);
        int strata[MOST], have[STRATA][LM_SPLITS] = {0}, all[STRATA] = {0}, sizes[LM_SPLITS] = {0};
        for (int i = 0; i < count; i++) {
            strata[i] = (int)(STRATA * pow(lm_random_unit(&random), 3));
            groups[i] = (lm_group){{lm_random_bits(&random)},
                                   json_pack("[o]", json_sprintf("%d", strata[i]))};
        }
        CHECK_OK(lm_splits_share(&(lm_split_settings){0.1, 0.2}, 0, groups, count, &err));
        for (int i = 0; i < count; i++) {
            have[strata[i]][groups[i].split]++, all[strata[i]]++, sizes[groups[i].split]++;
            json_decref(groups[i].strata);
        }
        CHECK_NEAR(sizes[LM_TEST], 0.2 * count, 0.501);
        for (int k = 0; k < STRATA; k++)
            for (int split = 0; split < LM_SPLITS; split++)
                CHECK_NEAR(have[k][split], (double)all[k] * sizes[split] / count, 1);
    }
}

enum { MEMBERS = 40 };

typedef struct {
    lm_label labels[MEMBERS];
    lm_member members[MEMBERS];
    lm_join joins[MEMBERS];
} world;

/* Places the first `count`, and gives what a plan would record. */
static json_t *place(world *w, int count, const json_t *earlier) {
    LM_AUTO(lm_catalogue)
    catalogue = {.request = {.splits = {0.2, 0.2, .panoramas.conflicts = LM_CONFLICT_ASIDE},
                             .placed = earlier}};
    const lm_split_settings *settings = &catalogue.request.splits;
    lm_rules rules = {{settings}, &settings->panoramas, "splits", "panorama"};
    LM_AUTO(lm_scenes) joined = {0};
    CHECK_OK(lm_scenes_create(count, &joined, &err));
    for (int i = 0; i < count; i++) {
        w->members[i] = (lm_member){"file", lm_hash_bytes(&i, sizeof i), &w->labels[i]};
        lm_scenes_join(&joined, w->joins[i]);
    }
    lm_placing placing = {&catalogue, &rules, &joined, w->members, count};
    CHECK_OK(lm_place(&placing, &err));
    assert_int_equal(placing.kept + catalogue.skipped_count, count);
    json_t *records = json_array();
    for (int index = 0; index < placing.kept; index++)
        for (const lm_member *m = w->members; m < w->members + count; m++)
            if (m->index == index)
                json_array_append_new(
                    records, json_pack("{ss ss si}", "hash", lm_hash_format(m->hash).text, "split",
                                       lm_split_name(m->split), "scene", m->group));
    assert_int_equal(json_array_size(records), placing.kept);
    return json_pack("{so}", "sources", records);
}

static void check_no_leak(const world *w, int count) {
    for (int i = 0; i < count; i++) {
        const lm_member *a = &w->members[i], *twin = &w->members[w->joins[i].second];
        if (a->index < 0)
            continue;
        assert_true(!a->label->pins || a->label->pins == 1u << a->split);
        assert_true(twin->index < 0 || twin->split == a->split);
        for (const lm_member *b = w->members; b < a; b++)
            if (b->index >= 0 &&
                (json_equal(a->label->groups, b->label->groups) || a->group == b->group))
                assert_int_equal(a->split, b->split);
    }
}

TEST(no_rules_and_no_growth_part_a_group_or_move_a_member) {
    for (int trial = 0; trial < 300; trial++) {
        lm_random random = seeded(trial);
        world w = {0};
        for (int i = 0; i < MEMBERS; i++) {
            char group[] = {(char)('a' + lm_random_below(&random, 12)), '\0'};
            if (lm_random_below(&random, 2))
                CHECK_OK(lm_label_add(&w.labels[i].groups, NULL, group, &err));
            w.labels[i].pins = lm_random_below(&random, 5) ? 0 : 1u << lm_random_below(&random, 3);
            w.joins[i] =
                (lm_join){i, lm_random_below(&random, 4) ? i : lm_random_below(&random, i)};
        }
        json_auto_t *first = place(&w, MEMBERS / 2, NULL);
        check_no_leak(&w, MEMBERS / 2);
        json_auto_t *second = place(&w, MEMBERS, first);
        check_no_leak(&w, MEMBERS);
        json_t *old = json_object_get(first, "sources"), *now = json_object_get(second, "sources");
        for (size_t i = 0; i < json_array_size(old); i++)
            assert_true(json_equal(json_array_get(old, i), json_array_get(now, i)));
        for (int i = 0; i < MEMBERS; i++)
            json_decref(w.labels[i].groups);
    }
}

static int64_t prefer(void *separator, const lm_table *table) {
    return table->separator == *(char *)separator;
}

static char random_letter(lm_random *random) {
    static const char letters[] = "ab\",;\t| \n\r";
    return letters[lm_random_below(random, sizeof letters - 1)];
}

TEST(quoted_cells_come_back_and_any_text_is_safe) {
    for (int trial = 0; trial < 400; trial++) {
        lm_random random = seeded(trial);
        char cells[6][12] = {0}, text[256], *end = text, separator = "\t;|,"[trial % 4];
        for (int i = 0; i < 6; i++) {
            *end++ = '"';
            for (int k = 0; k < 10; k++) {
                char letter = k % 9 ? random_letter(&random) : 'x';
                *end++ = cells[i][k] = letter == '\r' ? 'r' : letter;
                if (letter == '"')
                    *end++ = '"';
            }
            *end++ = '"';
            *end++ = i % 3 == 2 ? '\r' : separator;
        }
        LM_AUTO(lm_table) table = {0};
        LM_AUTO(lm_table) garbled = {0};
        CHECK_OK(lm_file_write("table", text, end - text, &err));
        CHECK_OK(lm_table_read("table", prefer, &separator, &table, &err));
        assert_int_equal(table.count, 2);
        for (int i = 0; i < 6; i++)
            assert_string_equal(lm_table_cell(&table, i / 3, i % 3), cells[i]);
        for (int i = 0; i < 40; i++)
            text[i] = random_letter(&random);
        CHECK_OK(lm_file_write("table", text, trial % 41, &err));
        if (lm_table_read("table", prefer, &separator, &garbled, &err))
            assert_non_null(strstr(err.message, "quote"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_contiguous_and_apart),
        cmocka_unit_test(blocks_grow_within_and_outwards),
        cmocka_unit_test(every_stratum_is_within_one_of_its_due),
        cmocka_unit_test(no_rules_and_no_growth_part_a_group_or_move_a_member),
        cmocka_unit_test(quoted_cells_come_back_and_any_text_is_safe),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}

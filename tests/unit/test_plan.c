#include "store/manifest.h"
#include "tests/unit/plans.h"

static int64_t samples_of(const lm_plan *plan, int source) {
    const json_t *entry = json_array_get(json_object_get(plan->json, "sources"), source);
    return json_integer_value(json_object_get(entry, "samples"));
}

TEST(samples_are_spread_evenly_and_only_grow) {
    enum { SOURCES = 13 };
    int64_t before[SOURCES] = {0};
    for (int samples = 1; samples < 60; samples++) {
        LM_AUTO(lm_plan) plan = plan_of(SOURCES, samples, 4, 0);
        int64_t sum = 0;
        for (int i = 0; i < SOURCES; i++) {
            int64_t count = samples_of(&plan, i);
            assert_in_range(count, samples / SOURCES, samples / SOURCES + 1);
            assert_true(count >= before[i]);
            sum += before[i] = count;
        }
        assert_int_equal(sum, samples);
    }
}

static void check_slices(const lm_plan *plan) {
    int64_t position = 0;
    for (int shard = 0; shard < plan->shards; shard++) {
        lm_slice slice = lm_plan_slice(plan, shard);
        assert_int_equal(slice.first, position);
        assert_in_range(slice.samples, 1, plan->shard_samples);
        position += slice.samples;
        for (int end = 0; end < 2; end++) {
            int64_t at = end ? position - 1 : slice.first;
            const lm_share *share = &plan->shares[lm_plan_share_at(plan, at)];
            assert_in_range(at, share->first, share->first + share->samples - 1);
            assert_int_equal(share->split, slice.split);
        }
    }
    assert_int_equal(position, plan->samples);
}

TEST(shards_tile_each_split) {
    lm_random random = seeded(1);
    for (int trial = 0; trial < 200; trial++) {
        int sources = 1 + lm_random_below(&random, 30), samples = 1 + lm_random_below(&random, 400);
        LM_AUTO(lm_plan) plan = plan_of(sources, samples, 1 + lm_random_below(&random, 50), 0);
        check_slices(&plan);
    }
}

TEST(counts_go_beyond_32_bits) {
    LM_AUTO(lm_plan) plan = plan_of(10000, INT64_C(10000000000), 100000, 0);
    assert_in_range(plan.shards, 100000, 100002);
    check_slices(&plan);
}

TEST(ids_follow_seed_source_and_ordinal) {
    LM_AUTO(lm_plan) small = plan_of(1, 10, 4, 5), large = plan_of(1, 99, 7, 5);
    LM_AUTO(lm_plan) other = plan_of(1, 10, 4, 6);
    for (int i = 0; i < 10; i++) {
        int64_t id = lm_plan_sample_id(&small, small.shares, i);
        assert_true(id >= 0);
        assert_int_equal(id, lm_plan_sample_id(&large, large.shares, i));
        assert_int_not_equal(id, lm_plan_sample_id(&other, other.shares, i));
        assert_int_not_equal(id, lm_plan_sample_id(&small, small.shares, i + 1));
    }
}

TEST(a_manifest_gives_back_its_receipts) {
    LM_AUTO(lm_plan) plan = plan_of(20, 100, 16, 0), other = plan_of(20, 100, 16, 1);
    lm_receipt written[16] = {0}, read[16];
    for (int i = 0; i < plan.shards; i++)
        written[i] = (lm_receipt){lm_hash_bytes(&i, sizeof i), 1000 + i};
    json_auto_t *manifest = lm_manifest_json(&plan, written);
    json_auto_t *receipt = lm_receipt_json(&plan, 2, written[2]);
    assert_true(lm_manifest_parse(&plan, manifest, read));
    assert_memory_equal(read, written, plan.shards * sizeof *read);
    assert_int_equal(lm_receipt_parse(&plan, 2, receipt).bytes, 1002);
    assert_false(lm_manifest_parse(&other, manifest, read));
    assert_int_equal(lm_receipt_parse(&other, 2, receipt).bytes, 0);
}

enum { WEIGHED = 17 };

/* The first `count` of the same sources, whose weights lie a hundredfold apart. */
static lm_plan weighed_plan(int count, int64_t samples, const lm_plan *earlier) {
    lm_source list[WEIGHED];
    for (int i = 0; i < count; i++)
        list[i] = (lm_source){.path = "sky.exr",
                              .hash = lm_hash_bytes(&i, sizeof i),
                              .split = i % LM_SPLITS,
                              .weight = 0.1 + i % 5 * 2.5};
    json_auto_t *config = json_pack("{si}", "shard_samples", 7);
    lm_catalogue catalogue = {.count = count, .sources = list};
    lm_plan plan;
    CHECK_OK(lm_plan_start(&(lm_plan_settings){"test", config}, &plan, &err));
    CHECK_OK(lm_plan_spread(
        &plan, &(lm_plan_contents){&catalogue, .samples = samples, .earlier = earlier}, &err));
    return plan;
}

TEST(samples_follow_the_weights_and_only_grow) {
    int64_t before[WEIGHED] = {0};
    double weights = 0;
    for (int i = 0; i < WEIGHED; i++)
        weights += 0.1 + i % 5 * 2.5;
    for (int samples = 1; samples < 3000; samples += 1 + samples / 50) {
        LM_AUTO(lm_plan) plan = weighed_plan(WEIGHED, samples, NULL);
        assert_int_equal(plan.samples, samples);
        for (int i = 0; i < WEIGHED; i++) {
            int64_t count = samples_of(&plan, i);
            assert_true(fabs((double)count - samples * (0.1 + i % 5 * 2.5) / weights) < 1.5);
            assert_true(count >= before[i]);
            before[i] = count;
        }
    }
}

static void check_tasks(const lm_plan *plan, const lm_round *round, int tasks) {
    int counts[WEIGHED] = {0}, previous = 0;
    for (int shard = round->first_shard; shard < round->first_shard + round->shards; shard++) {
        int task = lm_plan_task_of(plan, shard, tasks);
        assert_in_range(task, previous, tasks - 1);
        counts[previous = task]++;
    }
    for (int task = 0; task < tasks; task++)
        assert_in_range(counts[task], round->shards / tasks, round->shards / tasks + 1);
}

TEST(a_round_changes_no_earlier_shard) {
    lm_random random = seeded(3);
    LM_AUTO(lm_plan) plan = weighed_plan(1, 10, NULL);
    for (int count = 2; count <= WEIGHED; count++) {
        LM_AUTO(lm_plan) old = plan;
        plan = weighed_plan(count, old.samples + 1 + lm_random_below(&random, 90), &old);
        check_slices(&plan);
        check_tasks(&plan, &plan.rounds[count - 1], 1 + lm_random_below(&random, WEIGHED));
        for (int shard = 0; shard < plan.shards; shard++) {
            lm_slice slice = lm_plan_slice(&plan, shard);
            assert_int_equal(lm_plan_shard_numbered(&plan, slice.split, slice.number), shard);
        }
        for (int shard = 0; shard < old.shards; shard++) {
            json_auto_t *was = lm_shard_attributes(&old, shard);
            json_auto_t *is = lm_shard_attributes(&plan, shard);
            assert_true(json_equal(was, is));
        }
    }
}

TEST(a_plan_must_bear_out_its_hash) {
    LM_AUTO(lm_plan) plan = plan_of(5, 50, 8, 0), parsed = {0};
    json_object_set_new(plan.json, "seed", json_integer(1));
    CHECK_FAILS(lm_plan_parse(plan.json, &parsed, &err), LM_BAD_DATA, "its own hash");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_spread_evenly_and_only_grow),
        cmocka_unit_test(shards_tile_each_split),
        cmocka_unit_test(counts_go_beyond_32_bits),
        cmocka_unit_test(ids_follow_seed_source_and_ordinal),
        cmocka_unit_test(samples_follow_the_weights_and_only_grow),
        cmocka_unit_test(a_round_changes_no_earlier_shard),
        cmocka_unit_test(a_plan_must_bear_out_its_hash),
        cmocka_unit_test(a_manifest_gives_back_its_receipts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

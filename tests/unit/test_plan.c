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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_spread_evenly_and_only_grow),
        cmocka_unit_test(shards_tile_each_split),
        cmocka_unit_test(counts_go_beyond_32_bits),
        cmocka_unit_test(ids_follow_seed_source_and_ordinal),
        cmocka_unit_test(a_manifest_gives_back_its_receipts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "splits/assign.h"

#include <math.h>

#include "core/geometry.h"

const lm_option lm_split_options[] = {
    {LM_OPTION("val", REAL, lm_split_settings, val, "0.1", "share of the scenes kept for val"),
     .max = 1},
    {LM_OPTION("test", REAL, lm_split_settings, test, "0.1", "share of the scenes kept for test"),
     .max = 1},
    {LM_OPTION("seed", LONG, lm_split_settings, seed, "0",
               "which scenes those are; the corpus's own seed never moves a scene")},
    {0},
};

/* Shares as typed in decimal may sum to a little more or less than they should. */
#define ROUNDING 1e-9

lm_status lm_splits_check(const lm_split_settings *settings, lm_error *err) {
    if (settings->val + settings->test > 1 + ROUNDING)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "splits.val and splits.test add up to %g; shares must add up to at most 1",
                       settings->val + settings->test);
    return LM_OK;
}

typedef struct {
    int val, test;
} quotas;

static quotas quotas_of(const lm_split_settings *settings, int groups) {
    int test = (int)lround(settings->test * groups + ROUNDING);
    return (quotas){LM_MIN((int)lround(settings->val * groups + ROUNDING), groups - test), test};
}

bool lm_splits_suffice(const lm_split_settings *settings, int groups) {
    quotas quota = quotas_of(settings, groups);
    return (quota.test > 0 || settings->test == 0) && (quota.val > 0 || settings->val == 0) &&
           (quota.val + quota.test < groups || settings->val + settings->test > 1 - ROUNDING);
}

typedef struct {
    lm_hash hash; /* the least of its members' */
    lm_hash rank;
    int number;
} group;

static int by_rank(const void *a, const void *b) {
    return lm_hash_compare(((const group *)a)->rank, ((const group *)b)->rank);
}

static void shuffle(int64_t seed, const lm_member *members, int count, group *order, int groups) {
    for (int i = 0; i < groups; i++)
        order[i] = (group){.hash = {UINT64_MAX, UINT64_MAX}, .number = i};
    for (const lm_member *member = members; member < members + count; member++)
        if (lm_hash_compare(member->hash, order[member->group].hash) < 0)
            order[member->group].hash = member->hash;
    for (int i = 0; i < groups; i++)
        order[i].rank = lm_hash_join((lm_hash){.low = (uint64_t)seed}, order[i].hash);
    qsort(order, groups, sizeof *order, by_rank);
}

lm_status lm_splits_share(const lm_split_settings *settings, int groups, lm_member *members,
                          int count, lm_error *err) {
    LM_AUTO_FREE group *order = lm_alloc(groups, sizeof *order);
    LM_AUTO_FREE lm_split *splits = lm_alloc(groups, sizeof *splits);
    if (!order || !splits)
        return LM_FAIL_MEMORY(err);
    quotas quota = lm_splits_suffice(settings, groups) ? quotas_of(settings, groups) : (quotas){0};
    shuffle(settings->seed, members, count, order, groups);
    /* Val and test lie at opposite ends, so that neither gives a group to the other. */
    for (int i = 0; i < groups; i++)
        splits[order[i].number] = i < quota.test            ? LM_TEST
                                  : i >= groups - quota.val ? LM_VAL
                                                            : LM_TRAIN;
    for (int i = 0; i < count; i++)
        members[i].split = splits[members[i].group];
    return LM_OK;
}

lm_status lm_splits_assign(lm_catalogue *catalogue, lm_error *err) {
    int count = catalogue->count;
    LM_AUTO_FREE lm_member *members = lm_alloc(count, sizeof *members);
    if (!members)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++)
        members[i] = (lm_member){catalogue->sources[i].hash, catalogue->sources[i].scene};
    LM_TRY(lm_splits_share(&catalogue->request.splits, catalogue->scenes, members, count, err));
    for (int i = 0; i < count; i++)
        catalogue->sources[i].split = members[i].split;
    return LM_OK;
}

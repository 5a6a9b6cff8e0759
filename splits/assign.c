#include "splits/assign.h"

#include <math.h>

#include "core/geometry.h"
#include "core/memory.h"
#include "splits/stratify.h"

typedef struct {
    int val, test;
} quotas;

static quotas quotas_of(const lm_split_settings *settings, int groups) {
    int test = (int)lround(settings->test * groups + LM_SHARE_ROUNDING);
    int val = (int)lround(settings->val * groups + LM_SHARE_ROUNDING);
    return (quotas){LM_MIN(val, groups - test), test};
}

static bool train_has_share(const lm_split_settings *settings) {
    return settings->val + settings->test <= 1 - LM_SHARE_ROUNDING;
}

bool lm_splits_suffice(const lm_split_settings *settings, int groups) {
    quotas quota = quotas_of(settings, groups);
    return (quota.test > 0 || settings->test == 0) && (quota.val > 0 || settings->val == 0) &&
           (quota.val + quota.test < groups || !train_has_share(settings));
}

static quotas still_lacking(const lm_split_settings *settings, unsigned closed,
                            const lm_group *groups, int count) {
    if (!lm_splits_suffice(settings, count))
        return (quotas){0};
    int fixed[LM_SPLITS] = {0};
    for (int i = 0; i < count; i++)
        fixed[groups[i].split] += groups[i].fixed;
    quotas quota = quotas_of(settings, count);
    int val = closed >> LM_VAL & 1 ? 0 : LM_MAX(quota.val - fixed[LM_VAL], 0);
    int test = closed >> LM_TEST & 1 ? 0 : LM_MAX(quota.test - fixed[LM_TEST], 0);
    int loose = count - fixed[LM_TRAIN] - fixed[LM_VAL] - fixed[LM_TEST];
    int spare = loose - (loose && !fixed[LM_TRAIN] && train_has_share(settings));
    if (!val || val + test <= spare)
        return (quotas){val, LM_MIN(test, spare)};
    val = (int)((int64_t)val * spare / (val + test));
    return (quotas){val, spare - val};
}

typedef struct {
    lm_hash rank;
    int group;
} ticket;

static int by_rank(const void *a, const void *b) {
    return lm_hash_compare(((const ticket *)a)->rank, ((const ticket *)b)->rank);
}

lm_status lm_splits_share(const lm_split_settings *settings, unsigned closed, lm_group *groups,
                          int count, lm_error *err) {
    LM_AUTO_FREE ticket *tickets = lm_alloc(count, sizeof *tickets);
    LM_AUTO_FREE int *order = lm_alloc(count, sizeof *order);
    if (!tickets || !order)
        return LM_FAIL_MEMORY(err);
    int loose = 0;
    lm_hash seed = {.low = (uint64_t)settings->seed};
    for (int i = 0; i < count; i++)
        if (!groups[i].fixed)
            tickets[loose++] = (ticket){lm_hash_join(seed, groups[i].hash), i};
    qsort(tickets, loose, sizeof *tickets, by_rank);
    quotas quota = still_lacking(settings, closed, groups, count);
    /* Val and test lie at opposite ends, so that neither gives a group to the other. */
    for (int i = 0; i < loose; i++) {
        order[i] = tickets[i].group;
        groups[order[i]].split = i < quota.test           ? LM_TEST
                                 : i >= loose - quota.val ? LM_VAL
                                                          : LM_TRAIN;
    }
    return lm_stratify(groups, count, order, loose, err);
}

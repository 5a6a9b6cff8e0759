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

/* Everything goes to train if a split that has a share would get no scene. */
static void set_quotas(const lm_split_settings *settings, int scenes, int quotas[LM_SPLITS]) {
    int test = (int)lround(settings->test * scenes + ROUNDING);
    int val = LM_MIN((int)lround(settings->val * scenes + ROUNDING), scenes - test);
    bool enough = (test > 0 || settings->test == 0) && (val > 0 || settings->val == 0) &&
                  (val + test < scenes || settings->val + settings->test > 1 - ROUNDING);
    quotas[LM_TEST] = enough ? test : 0;
    quotas[LM_VAL] = enough ? val : 0;
}

typedef struct {
    lm_hash hash; /* the least of its sources' */
    lm_hash rank;
    int number;
} scene;

static int by_rank(const void *a, const void *b) {
    return lm_hash_compare(((const scene *)a)->rank, ((const scene *)b)->rank);
}

static void shuffle(const lm_catalogue *catalogue, scene *scenes) {
    for (int i = 0; i < catalogue->scenes; i++)
        scenes[i] = (scene){.hash = {UINT64_MAX, UINT64_MAX}, .number = i};
    for (int i = 0; i < catalogue->count; i++) {
        const lm_source *source = &catalogue->sources[i];
        if (lm_hash_compare(source->hash, scenes[source->scene].hash) < 0)
            scenes[source->scene].hash = source->hash;
    }
    lm_hash seed = {.low = (uint64_t)catalogue->request.splits.seed};
    for (int i = 0; i < catalogue->scenes; i++)
        scenes[i].rank = lm_hash_join(seed, scenes[i].hash);
    qsort(scenes, catalogue->scenes, sizeof *scenes, by_rank);
}

lm_status lm_splits_assign(lm_catalogue *catalogue, lm_error *err) {
    int count = catalogue->scenes, quotas[LM_SPLITS];
    LM_AUTO_FREE scene *scenes = lm_alloc(count, sizeof *scenes);
    LM_AUTO_FREE lm_split *splits = lm_alloc(count, sizeof *splits);
    if (!scenes || !splits)
        return LM_FAIL_MEMORY(err);
    set_quotas(&catalogue->request.splits, count, quotas);
    shuffle(catalogue, scenes);
    /* Val and test lie at opposite ends, so that neither gives a scene to the other as they grow.
     */
    for (int i = 0; i < count; i++)
        splits[scenes[i].number] = i < quotas[LM_TEST]           ? LM_TEST
                                   : i >= count - quotas[LM_VAL] ? LM_VAL
                                                                 : LM_TRAIN;
    for (int i = 0; i < catalogue->count; i++)
        catalogue->sources[i].split = splits[catalogue->sources[i].scene];
    return LM_OK;
}

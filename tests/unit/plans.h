/* Plans over sources that are only names. */
#ifndef LM_TESTS_PLANS_H
#define LM_TESTS_PLANS_H

#include "store/plan.h"
#include "tests/unit/check.h"

/* About a tenth of the sources fall in val, and a tenth in test. */
static inline lm_plan plan_of(int sources, int64_t samples, int shard_samples, int64_t seed) {
    LM_AUTO_FREE lm_source *list = lm_alloc_zeroed(sources, sizeof *list);
    CHECK(list, "no memory");
    for (int i = 0; i < sources; i++) {
        lm_hash hash = lm_hash_bytes(&i, sizeof i);
        lm_split split = hash.low % 10 < LM_SPLITS ? hash.low % 10 : LM_TRAIN;
        list[i] = (lm_source){.path = "sky.exr", .hash = hash, .scene = i, .split = split};
    }
    json_auto_t *config = json_pack("{si}", "shard_samples", shard_samples);
    lm_plan_settings settings = {"test", config, .seed = seed, .shard_samples = shard_samples};
    lm_plan plan;
    CHECK_OK(lm_plan_start(&settings, &plan, &err));
    lm_catalogue catalogue = {.count = sources, .sources = list};
    CHECK_OK(lm_plan_spread(&plan, &(lm_plan_contents){&catalogue, .samples = samples}, &err));
    return plan;
}

#endif

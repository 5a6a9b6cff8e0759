/* What a corpus would hold and cost, without making it. Only the cache is written. */
#ifndef LM_GEN_ESTIMATE_H
#define LM_GEN_ESTIMATE_H

#include "gen/generate.h"

typedef struct {
    /* False if too many panoramas were new to the cache to read them all. The counts then take
     * every file for usable, distinct and of weight 1, and `split_samples` is zeroed. */
    bool exact;
    int sources, shards;
    int64_t samples, split_samples[LM_SPLITS];
    double bytes; /* of the finished corpus */
    /* What the request would add to its folder, with the cache as this call leaves it. */
    int due_shards;
    int64_t due_samples;
    double due_bytes, core_seconds;
    double cached_core_seconds; /* the work that this call left in the cache */
} lm_estimate;

lm_status lm_estimate_corpus(const lm_generate_request *request, lm_estimate *estimate,
                             lm_error *err) LM_CHECKED;

#endif

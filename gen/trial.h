/* What a plan's work costs on this processor, found by doing a little of it from end to end. */
#ifndef LM_GEN_TRIAL_H
#define LM_GEN_TRIAL_H

#include "gen/renderer.h"

/* Means over the plan. Times are of one core, in seconds. */
typedef struct {
    double source_seconds; /* to load and prepare, with the cache as it is */
    double sample_seconds, sample_bytes;
    double shard_seconds, shard_bytes; /* beyond its samples' */
    double thread_seconds;             /* what a thread pays once, mostly for new memory */
} lm_costs;

/* Processor time of all the process's threads, which other programs' load does not stretch. */
double lm_core_seconds(void);

/* Renders runs from all over the plan, on this thread, into temporary shards under $TMPDIR. */
lm_status lm_trial_run(const lm_renderer *renderer, const lm_catalogue *catalogue,
                       const lm_plan *plan, const lm_progress *progress, lm_costs *costs,
                       lm_error *err) LM_CHECKED;

#endif

/* The plan of a corpus: all that decides its bytes, fixed before any work.
 *
 * Samples have positions: train, then val, then test, and within a split source after source.
 * Shards are numbered in the same order, and are computed from the counts, never listed. */
#ifndef LM_STORE_PLAN_H
#define LM_STORE_PLAN_H

#include "splits/catalogue.h"

enum { LM_MAX_SHARDS = 1000000 };

typedef struct {
    const char *recipe;
    json_t *config;        /* resolved; the plan keeps a reference */
    lm_hash recipe_inputs; /* of any other files that the recipe read */
    int64_t seed;
    int shard_samples;
} lm_plan_settings;

/* The samples of one source. */
typedef struct {
    int source; /* in the catalogue, and in the corpus's `sources` */
    lm_hash hash;
    lm_split split;
    int64_t first, samples;
} lm_share;

/* The samples of one shard. */
typedef struct {
    lm_split split;
    int64_t first;
    int samples;
    char path[32]; /* "train/shard-00000.h5" */
} lm_slice;

/* Owns what it points to. Start it zeroed. */
typedef struct {
    json_t *json; /* what plan.json holds */
    lm_hash hash;
    int64_t seed;
    int shard_samples;
    int share_count;
    lm_share *shares; /* by position; none is empty */
    int64_t samples, split_samples[LM_SPLITS];
    int shards, split_shards[LM_SPLITS];
} lm_plan;

/* Records what is known before the sources are. */
lm_status lm_plan_start(const lm_plan_settings *settings, lm_plan *plan, lm_error *err) LM_CHECKED;
/* Completes the plan. No source gets two samples more than another, nor fewer as `samples` grows.
 * `subjects` is a list of {path, hash, person, split} in order of path, and may be empty. */
lm_status lm_plan_spread(lm_plan *plan, const lm_catalogue *catalogue, json_t *subjects,
                         int64_t samples, lm_error *err) LM_CHECKED;
void lm_plan_free(lm_plan *plan);

lm_slice lm_plan_slice(const lm_plan *plan, int shard);
/* The index of the share that holds this position. */
int lm_plan_share_at(const lm_plan *plan, int64_t position);
/* Never negative, and the same in every corpus that has this sample. */
int64_t lm_plan_sample_id(const lm_plan *plan, const lm_share *share, int64_t ordinal);

/* Says how `plan`, which may be only started, differs from what a plan.json holds, if it does. */
lm_status lm_plan_compare(const lm_plan *plan, const json_t *stored, lm_error *err) LM_CHECKED;

#endif

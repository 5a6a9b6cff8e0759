/* The plan of a corpus: all that decides its bytes, fixed before any work.
 *
 * A plan has rounds: the first, and one more each time the corpus is extended. A round adds
 * sources, subjects or samples, and changes nothing of the rounds before it.
 *
 * Samples have positions: round after round; within a round train, then val, then test; and within
 * a split source after source. Shards are numbered in the same order, and are computed from the
 * counts, never listed. */
#ifndef LM_STORE_PLAN_H
#define LM_STORE_PLAN_H

#include "splits/catalogue.h"

/* Of a split's name and a number. */
#define LM_SHARD_PATH "%s/shard-%05d.h5"

enum { LM_MAX_SHARDS = 1000000, LM_MAX_ROUNDS = 1000 };

typedef struct {
    const char *recipe;
    json_t *config;        /* resolved; the plan keeps a reference */
    lm_hash recipe_inputs; /* of any other files that the recipe read */
    int64_t seed;
    int shard_samples;
} lm_plan_settings;

/* The samples of one source in one round. */
typedef struct {
    int source; /* in the catalogue, and in the corpus's `sources` */
    lm_hash hash;
    lm_split split;
    int64_t first, samples;
    int round;
    int64_t ordinal; /* of its first sample: how many the source has in earlier rounds */
} lm_share;

/* The samples of one shard. */
typedef struct {
    lm_split split;
    int64_t first;
    int samples;
    char path[32]; /* "train/shard-00000.h5" */
    int round;
    int number; /* in its split, as the path has it */
} lm_slice;

typedef struct {
    const json_t *json;    /* has its `plan`, `lightmill` and `config` */
    int sources, subjects; /* its samples draw on only the first so many */
    int64_t first, split_samples[LM_SPLITS];
    int first_shard, shards, split_shards[LM_SPLITS];
    int first_number[LM_SPLITS];
} lm_round;

/* Owns what it points to. Start it zeroed, and free it even if a call fails. */
typedef struct {
    json_t *json; /* what plan.json holds */
    lm_hash hash;
    int64_t seed;
    int shard_samples;
    int share_count;
    lm_share *shares; /* by position; none is empty */
    int64_t samples, split_samples[LM_SPLITS];
    int shards, split_shards[LM_SPLITS];
    int round_count;
    lm_round *rounds;
} lm_plan;

/* From the folder's plan.json, which must be undamaged. */
lm_status lm_plan_read(const char *folder, lm_plan *plan, lm_error *err) LM_CHECKED;
/* From what a plan.json or a corpus.json holds; the plan keeps references to its members. It must
 * bear out its own hash. */
lm_status lm_plan_parse(json_t *json, lm_plan *plan, lm_error *err) LM_CHECKED;
/* The hash of the members of such JSON that decide samples. */
lm_status lm_plan_hash(json_t *json, lm_hash *hash, lm_error *err) LM_CHECKED;
void lm_plan_free(lm_plan *plan);

/* Records what is known before the sources are. */
lm_status lm_plan_start(const lm_plan_settings *settings, lm_plan *plan, lm_error *err) LM_CHECKED;

typedef struct {
    const lm_catalogue *catalogue;
    json_t *subjects;       /* a list of {path, hash, person, split}; may be NULL */
    int64_t samples;        /* in the whole corpus; or 0, and then */
    int per_source;         /* this many for each source, times its weight; or 0, and then */
                            /* new sources get as many as those of `earlier` have */
    const lm_plan *earlier; /* to extend, or NULL; its sources and subjects lead both lists */
    json_t *places;         /* members that say where the inputs lie; may be NULL */
} lm_plan_contents;

/* Completes a started plan. Samples are shared by weight, and no source gets fewer as their number
 * grows. If nothing is added to `earlier`, the plan is the same as that. */
lm_status lm_plan_spread(lm_plan *plan, const lm_plan_contents *contents, lm_error *err) LM_CHECKED;
/* How many samples `per_source` asks of the plan's sources; with `keep`, none gives any up. */
int64_t lm_plan_samples_at(const lm_plan *plan, int per_source, bool keep);

lm_slice lm_plan_slice(const lm_plan *plan, int shard);
/* The shard with this number in this split, or -1. */
int lm_plan_shard_numbered(const lm_plan *plan, lm_split split, int number);
/* The index of the share that holds this position. */
int lm_plan_share_at(const lm_plan *plan, int64_t position);
/* Never negative, and the same in every corpus that has this sample. */
int64_t lm_plan_sample_id(const lm_plan *plan, const lm_share *share, int64_t ordinal);

/* Task `index` of `count`, from 0. */
typedef struct {
    int index, count;
} lm_part;

/* The task, of `count`, that makes this shard. Each round is cut into consecutive stretches whose
 * lengths differ by at most one shard, so that few tasks need any one source. */
int lm_plan_task_of(const lm_plan *plan, int shard, int count);
/* Sets in zeroed `due` each task that has a shard which is not `finished`, and counts them. */
int lm_plan_tasks_due(const lm_plan *plan, const bool *finished, int count, bool *due);
/* A zeroed task has them all. */
static inline bool lm_part_has(lm_part task, const lm_plan *plan, int shard) {
    return !task.count || lm_plan_task_of(plan, shard, task.count) == task.index;
}

/* The keys of a config that place and weigh inputs, and that no sample reads. Ends with NULL. */
extern const char *const lm_placing_keys[];

/* Says how `plan`, which may be only started, differs from what a plan.json holds, if it does. */
lm_status lm_plan_compare(const lm_plan *plan, const json_t *stored, lm_error *err) LM_CHECKED;
/* The same for what every round of a corpus must share: not its inputs, nor those keys. */
lm_status lm_plan_compare_rounds(const lm_plan *plan, const json_t *stored,
                                 lm_error *err) LM_CHECKED;

#endif

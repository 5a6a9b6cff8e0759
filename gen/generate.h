/* Making a corpus, from a config, panoramas and subjects to a finished folder. The same request
 * again resumes it, or mends it, or finds nothing to do. */
#ifndef LM_GEN_GENERATE_H
#define LM_GEN_GENERATE_H

#include "relight/folder.h"
#include "store/plan.h"

enum { LM_DEFAULT_SAMPLES_PER_SOURCE = 200 };

typedef struct {
    const char *config; /* a path, or the name of a built-in config */
    lm_texts set;       /* "key.key=value" */
    lm_texts panoramas; /* folders, image files and lists of them, or the recipe's sources */
    lm_texts subjects;  /* captures, packs, folders of them, or "builtin" */
    lm_folder_options captures; /* how captures are read; its threads and progress are not used */
    const char *out;
    int64_t seed;
    int64_t samples;        /* in all splits together; or 0, and then */
    int samples_per_source; /* this many, or if it is 0 too, the default */
    int threads;            /* 0 for every processor allowed */
    bool extend;            /* add to the corpus in `out`; the counts are of all of it */
    bool plan_only;         /* stop once plan.json is written */
    lm_part task;           /* zeroed makes every shard, and the manifest */
    bool skip_bad;
    const char *exclude;         /* a list of panoramas to leave out, or NULL */
    const char *cache;           /* NULL for the default folder */
    double cache_gigabytes;      /* 0 keeps no cache */
    const lm_progress *progress; /* may be NULL */
} lm_generate_request;

typedef struct {
    int sources, scenes, subjects, people, skipped, shards, rounds;
    int64_t samples, split_samples[LM_SPLITS];
    /* Of the shards that this call saw to: a task's, or all, or with `plan_only` none. */
    int own_shards;
    int64_t own_samples, bytes;
    bool complete;    /* it left a corpus.json */
    int64_t rendered; /* by this call; the other samples were already there */
    double seconds;
} lm_generate_summary;

lm_status lm_generate(const lm_generate_request *request, lm_generate_summary *summary,
                      lm_error *err) LM_CHECKED;
/* Makes what the corpus in `out` lacks, from its plan alone, and reads shards as lm_finalize does.
 * Of the request it takes the threads, the cache, the progress, and the inputs if they have moved.
 */
lm_status lm_resume(const lm_generate_request *request, lm_generate_summary *summary,
                    lm_error *err) LM_CHECKED;
/* Writes the manifest from the tasks' receipts, or names the shards that are missing. It reads only
 * shards that have no receipt, or that were written to after it. */
lm_status lm_finalize(const char *folder, int threads, const lm_progress *progress,
                      lm_generate_summary *summary, lm_error *err) LM_CHECKED;

#endif

/* Making a corpus again from its bundle and the user's own copies of the sources. */
#ifndef LM_GEN_REMAKE_H
#define LM_GEN_REMAKE_H

#include "gen/generate.h"

typedef struct {
    /* Its inputs, folder, threads, cache, progress and `plan_only` are used. First, so that its own
     * offsets serve in an option table. */
    lm_generate_request making;
    const char *bundle;
    const char *masks; /* the folder that the config names, if it does */
} lm_remake_request;

typedef struct {
    int64_t samples, shards;
    /* Shards that have the published bytes; that have other bytes but the same first sample; and
     * that another kernel set made, so that their rounding differs. */
    int64_t identical, repacked, rounded;
} lm_remade;

/* Nothing is written to a corpus's folder until all its sources are found. The same request again
 * resumes. While it runs, the process's kernel set is no wider than the bundle's. A shard that
 * should hold the published samples and does not is bad data. */
lm_status lm_remake(const lm_remake_request *request, lm_remade *made, lm_error *err) LM_CHECKED;

#endif

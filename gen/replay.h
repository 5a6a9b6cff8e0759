/* Renders samples of a corpus again, and compares them with what its shards hold. */
#ifndef LM_GEN_REPLAY_H
#define LM_GEN_REPLAY_H

#include "gen/workshop.h"
#include "store/verify.h"

/* On another kernel set, the most that a field's summed differences may be of its summed size. */
#define LM_REPLAY_TOLERANCE 0.01

typedef struct {
    int64_t samples; /* spread evenly over the corpus; all of it if it has no more */
    int64_t seed;    /* another chooses others */
    lm_workshop_request inputs;
} lm_replay_request;

/* Skips the samples of unsound shards. A difference, or an input that has changed or gone, goes
 * into the verdict. */
lm_status lm_replay(const lm_replay_request *request, const lm_checked *corpus, lm_verdict *verdict,
                    lm_error *err) LM_CHECKED;

#endif

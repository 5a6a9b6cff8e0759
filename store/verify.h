/* Checking a corpus, a mixture or a shard, to the last bit. It writes nothing. */
#ifndef LM_STORE_VERIFY_H
#define LM_STORE_VERIFY_H

#include "store/plan.h"

/* Start it zeroed, and free it even if a call fails. */
typedef struct {
    json_t *problems; /* a list of {path, kind, message}, some with a field and samples */
    json_t *strays;   /* paths that are no part of the corpus, and do it no harm */
    json_t *remedies; /* texts */
    int64_t shards, samples, chunks, bytes; /* of the sound shards */
    int64_t replayed, replayed_exactly;
    double largest_difference; /* of any replayed field, as a share of its size */
} lm_verdict;
void lm_verdict_free(lm_verdict *verdict);

typedef struct {
    const char *path, *kind, *message;
    const char *field; /* NULL or empty unless it lies in these samples of one field */
    int64_t first_sample, last_sample;
} lm_problem;

/* A new string, even of a name that is not UTF-8; or NULL. */
json_t *lm_verdict_text(const char *text);
/* One thread at a time may call these. False for lack of memory. */
bool lm_verdict_add(lm_verdict *verdict, lm_problem problem);
bool lm_verdict_advise(lm_verdict *verdict, const char *format, ...) LM_PRINTF(2);

/* A corpus whose files have been checked. */
typedef struct {
    const char *folder;
    const lm_plan *plan;
    const bool *sound; /* one a shard */
} lm_checked;

typedef struct {
    const char *path;
    int threads;
    const lm_progress *progress;
    /* A further check of each corpus; may be NULL. */
    lm_status (*then)(void *context, const lm_checked *corpus, lm_verdict *verdict, lm_error *err);
    void *context;
} lm_verify_request;

/* What is wrong with the files goes into the verdict. It fails only if it cannot judge them. */
lm_status lm_verify(const lm_verify_request *request, lm_verdict *verdict,
                    lm_error *err) LM_CHECKED;

/* Adds what the folder holds beyond the plan's files. Only a stray shard is a problem, since a
 * loader that lists the folder would train on it. */
lm_status lm_verify_strays(const char *folder, const lm_plan *plan, bool finished,
                           lm_verdict *verdict, lm_error *err) LM_CHECKED;

#endif

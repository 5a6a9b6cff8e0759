/* Making a mixture: one small file that names corpora and says how much of an epoch each gives. */
#ifndef LM_STORE_MIX_H
#define LM_STORE_MIX_H

#include "store/corpus.h"

typedef struct {
    lm_texts corpora;
    const double *weights; /* one a corpus; or NULL, for their numbers of training samples */
    int64_t samples;       /* in an epoch of train; or 0, for as many as the corpora hold */
    int64_t seed;
    const char *out; /* a folder, or a file whose name ends in .json */
    int threads;
    const lm_progress *progress;
} lm_mix_request;

/* Writes nothing unless the mixture is sound, and never replaces another. `mixture` is left open;
 * start it zeroed, and free it even if this fails. */
lm_status lm_mix(const lm_mix_request *request, lm_corpus *mixture, lm_error *err) LM_CHECKED;

/* Refuses members between whose splits a scene or a person would cross. `*shared` counts the scenes
 * that several members hold. */
lm_status lm_mix_check_splits(const lm_corpus *mixture, int threads, const lm_progress *progress,
                              int *shared, lm_error *err) LM_CHECKED;

#endif

/* How two corpora differ: in their settings, inputs, fields and samples. docs/sharing.md describes
 * the report. */
#ifndef LM_AUDIT_DIFF_H
#define LM_AUDIT_DIFF_H

#include "store/corpus.h"

typedef struct {
    const char *first, *second; /* corpora, mixtures or shards */
    int64_t
        samples; /* of those that both hold, at most so many have their values compared; 0: all */
    int threads;
    const lm_progress *progress;
} lm_diff_request;

/* The report is a new reference. */
lm_status lm_diff(const lm_diff_request *request, json_t **report, lm_error *err) LM_CHECKED;

/* For lm_diff: adds `samples` and `values` to the report on one member of both corpora. */
lm_status lm_diff_samples(const lm_diff_request *request, const lm_corpus *first,
                          const lm_corpus *second, int member, json_t *report,
                          lm_error *err) LM_CHECKED;

#endif

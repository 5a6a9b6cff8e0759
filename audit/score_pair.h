/* Every figure of one predicted map. */
#ifndef LM_AUDIT_SCORE_PAIR_H
#define LM_AUDIT_SCORE_PAIR_H

#include "audit/score_figures.h"

/* Borrows all. The arrays need no slack. */
typedef struct {
    const float *predicted, *truth; /* lat-long maps of linear RGB */
    lm_size size;
    const uint8_t *valid, *seen; /* a byte a texel, or NULL */
    int threads;                 /* 0 is 1 */
    const lm_showcase *showcase; /* what lm_score_prepare opened */
} lm_score_pair;

/* Opens the zeroed showcase if the settings ask for an object. Free it even if this fails. */
lm_status lm_score_prepare(const lm_score_settings *settings, lm_showcase *showcase,
                           lm_error *err) LM_CHECKED;

/* A valid texel that is not finite is bad data; the caller prefixes whose it was. */
lm_status lm_score_one(const lm_score_pair *pair, const lm_score_settings *settings,
                       lm_scores *scores, lm_error *err) LM_CHECKED;

#endif

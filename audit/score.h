/* Scoring a set of predicted maps against the true ones. docs/score.md describes the report. */
#ifndef LM_AUDIT_SCORE_H
#define LM_AUDIT_SCORE_H

#include "audit/score_figures.h"
#include "splits/catalogue.h"

typedef struct {
    lm_score_settings settings; /* first, so that its own offsets serve in an option table */
    const char *predicted, *truth;
    const char *field, *masks, *scenes; /* may be NULL */
    lm_split split;                     /* LM_SPLITS for those that hold a prediction */
    lm_size size;                       /* zeroed to compare the maps as they are */
    bool as_target, partial, per_sample;
    int resamples;
    double confidence;
    int64_t seed;
    int threads;
    const lm_progress *progress;
} lm_score_request;

/* The report is a new reference. Neither threads nor the order of the maps change it. */
lm_status lm_score(const lm_score_request *request, json_t **report, lm_error *err) LM_CHECKED;

#endif

/* The means of many samples' figures, with intervals bootstrapped over their scenes. */
#ifndef LM_AUDIT_SCORE_REPORT_H
#define LM_AUDIT_SCORE_REPORT_H

#include <jansson.h>

#include "audit/score_figures.h"

typedef struct {
    const lm_score_settings *settings;
    const lm_scores *scores;
    const int *scenes; /* of each sample: 0 to `scene_count` - 1 */
    size_t count;
    int scene_count, resamples;
    double confidence;
    int64_t seed;
    int threads;
} lm_score_sample;

/* Both give a new reference, or NULL for lack of memory. */

/* A list with an object for each figure that any sample has. */
json_t *lm_score_figures_json(const lm_score_sample *sample);
/* One sample's figures by name, as "psnr/whole/srgb". */
json_t *lm_scores_json(const lm_score_settings *settings, const lm_scores *scores);

#endif

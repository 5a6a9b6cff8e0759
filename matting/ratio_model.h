/* What bare backing and solid subject look like in a balanced pair, in the units of its values. */
#ifndef LM_MATTING_RATIO_MODEL_H
#define LM_MATTING_RATIO_MODEL_H

#include "matting/ratio_survey.h"

/* Light on the subject: a constant, or a share of the plate behind it. */
typedef struct {
    float constant, share;
} lm_spill;

typedef struct {
    float unit; /* the plate's lit level, which the rest is relative to */
    /* Of silhouette less plate on the backing, a polynomial in the plate's level: read noise, shot
     * noise, and noise in proportion to the light. */
    float variance[3];
    float resampling; /* the share of the plate's local variance that a shift may get wrong */
    float detail;     /* the plate's relative variance from one pixel to those nearby */
    lm_spill spill, brightest_spill;
    float subject_noise; /* a standard deviation */
    float darkest;       /* the least backlight, less spill, that can be divided by */
} lm_ratio_model;

lm_ratio_model lm_ratio_model_fit(const lm_pair *pair, const lm_survey *survey);

#endif

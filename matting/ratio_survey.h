/* Small patches spread over a pair of frames. Every correction is measured on them, so the cost of
 * measuring does not grow with the frame. */
#ifndef LM_MATTING_RATIO_SURVEY_H
#define LM_MATTING_RATIO_SURVEY_H

#include "matting/ratio_pair.h"

enum { LM_PATCH_SIDE = 8, LM_MOST_PATCHES = 2048 };

typedef struct {
    lm_window window;
    float silhouette, plate;                   /* means */
    float silhouette_variance, plate_variance; /* within the patch */
    float ratio;                               /* of the means; 0 if the plate is too dark */
    float misfit;                              /* the variance of silhouette - ratio x plate */
    float grain;  /* the part of that which differs between neighbours */
    bool backing; /* nothing of the subject is in it */
} lm_patch;

typedef struct {
    int count;
    float bright; /* the plate's level, where it is lit */
    lm_patch patches[LM_MOST_PATCHES];
} lm_survey;

/* Below this share of its lit level, a plate is too dark to divide by. */
#define LM_DARKEST_PLATE 0.02f

/* Patches that hold a value which is not finite count as black. */
void lm_survey_take(const lm_pair *pair, int threads, lm_survey *survey);
/* Marks the patches of bare backing, and gives their ratio; or 0 if there are none. */
float lm_survey_find_backing(lm_survey *survey);

/* One number from each of some patches. Negative numbers count as 0. */
typedef struct {
    int count;
    float values[LM_MOST_PATCHES];
} lm_tally;

static inline void lm_tally_add(lm_tally *tally, double value) {
    tally->values[tally->count++] = value > 0 ? (float)value : 0;
}
/* 0 if the tally is empty. */
float lm_tally_percentile(const lm_tally *tally, double percent);

#endif

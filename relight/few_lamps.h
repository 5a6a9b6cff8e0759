/* A capture seen through a few well-spread lamps, for estimates that need not decode them all. */
#ifndef LM_RELIGHT_FEW_LAMPS_H
#define LM_RELIGHT_FEW_LAMPS_H

#include "relight/capture.h"

enum { LM_FEW_LAMPS = 40 };

/* Owns nothing, and must not be moved. */
typedef struct {
    lm_capture capture;
    const lm_capture *whole;
    int picks[LM_FEW_LAMPS];
    lm_vec3 lamps[LM_FEW_LAMPS];
} lm_few_lamps;

/* `most` is at most LM_FEW_LAMPS. */
void lm_few_lamps_pick(const lm_capture *whole, int most, lm_few_lamps *few);

#endif

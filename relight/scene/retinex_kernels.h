/* The steps of Retinex, each on one row of `count` values that has slack after it. */
#ifndef LM_RELIGHT_SCENE_RETINEX_KERNELS_H
#define LM_RELIGHT_SCENE_RETINEX_KERNELS_H

#include "relight/scene/retinex.h"

/* Of each channel: the mean, and the sum of squared differences from it. */
typedef struct {
    double mean[4], spread[4];
} lm_row_moments;

typedef struct {
    /* In place, and over the slack. False if a value is too large, or no number. */
    bool (*encode)(float *row, int count, lm_retinex_space space);
    /* Sums the differences from four neighbours that exceed the threshold. `row` has a pixel more
     * at each end. True if a difference other than 0 was dropped. */
    bool (*laplacian)(const float *above, const float *row, const float *below, int count,
                      int channels, float threshold, float *out);
    lm_row_moments (*measure)(const float *row, int width, int channels);
    /* In place: a gain and an offset for each channel, then back to light of at least `least`. */
    void (*decode)(float *row, int count, int channels, const float *gains, const float *offsets,
                   lm_retinex_space space, float least);
} lm_retinex_kernels;
LM_DECLARE_KERNELS(lm_retinex_kernels)

#endif

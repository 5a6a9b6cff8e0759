/* The arithmetic of a ratio matte, on windows that share one stride. */
#ifndef LM_MATTING_RATIO_KERNELS_H
#define LM_MATTING_RATIO_KERNELS_H

#include "core/cpu.h"
#include "matting/ratio_model.h"

/* Snapping looks this far from a pixel, and dividing one further. */
enum { LM_SNAP_REACH = 2 };

typedef struct {
    int stride;
    float *silhouette, *plate;
    float *doubt; /* of each column: a relative variance of the plate, beyond its noise */
    float *alpha; /* NaN where the plate is too dark */
    /* How far each pixel is from bare backing and from solid subject, in standard deviations. */
    float *covered, *open;
} lm_ratio_planes;

/* What those must sum to, to be more than noise: at one pixel, along a line of 5, and over 5x5. */
typedef struct {
    float pixel, line, square;
} lm_snap_limits;

/* Both work on `count` values from index `at`, rounded up to whole vectors. */
typedef struct {
    /* Fills `alpha`, `covered` and `open` along a row. */
    void (*divide)(const lm_ratio_planes *planes, const lm_ratio_model *model, float row_doubt,
                   int at, int count);
    /* Makes alpha exactly 0 or 1 where nothing shows it to be otherwise. */
    void (*snap)(const lm_ratio_planes *planes, lm_snap_limits covered, lm_snap_limits open, int at,
                 int count);
} lm_ratio_kernels;
LM_DECLARE_KERNELS(lm_ratio_kernels)

#endif

/* The inner loops of core/metrics.c.
 *
 * SSIM is computed from the sum and the difference of the two images, in units of the peak. Each
 * pass of the window takes its variances about the centre value, because the usual mean of squares
 * less the squared mean loses every digit of a float on a bright, smooth sky. */
#ifndef LM_CORE_METRICS_KERNELS_H
#define LM_CORE_METRICS_KERNELS_H

#include "core/cpu.h"
#include "core/metrics.h"

enum { LM_SSIM_MOST_RADIUS = 5, LM_SSIM_MOMENTS = 4 };

typedef struct {
    int radius;
    float weights[LM_SSIM_MOST_RADIUS + 1]; /* from the centre outwards */
    float stabiliser;                       /* of the variances */
} lm_ssim_taps;

typedef struct {
    /* These two touch exactly `count` values of the pair, from value `first` on. */
    double (*squares)(const lm_comparison *pair, size_t first, size_t count);
    /* False if a value is not finite, or so large that its square would not be. */
    bool (*split)(const lm_comparison *pair, size_t first, size_t count, float scale, float *sum,
                  float *difference);
    /* The rest finish with a whole vector. `moments` has LM_SSIM_MOMENTS floats for each value. */
    void (*across)(const float *sum, const float *difference, int channels, int count,
                   const lm_ssim_taps *taps, float *moments);
    /* `moments` points to the centre one of the window's rows. */
    void (*down)(float *const *moments, int count, const lm_ssim_taps *taps, float *ssim);
    /* The sum of the values that are not NaN, and their number. */
    double (*total)(const float *values, int count, int *numbers);
} lm_metric_kernels;
LM_DECLARE_KERNELS(lm_metric_kernels)

#endif

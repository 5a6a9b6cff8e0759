/* Exact percentiles, interpolated as NumPy's are. */
#ifndef LM_CORE_PERCENTILE_H
#define LM_CORE_PERCENTILE_H

#include <stddef.h>

#include "core/cpu.h"

typedef struct {
    float (*ranked)(float *, size_t, double);
} lm_percentile_kernels;
LM_DECLARE_KERNELS(lm_percentile_kernels)

/* `values` comes from lm_alloc, has at least one value and none that is negative or NaN, and is
 * destroyed. `rank` runs from 0 for the least to `count` - 1, and may be fractional. */
static inline float lm_ranked(float *values, size_t count, double rank) {
    return lm_percentile_kernels_get()->ranked(values, count, rank);
}

static inline float lm_percentile(float *values, size_t count, double percent) {
    return lm_ranked(values, count, (double)(count - 1) * percent / 100);
}

/* Of any numbers but NaN, which it sorts. Slow: for few values, or seldom. */
double lm_median(double *values, size_t count);

#endif

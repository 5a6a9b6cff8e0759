/* Weighted sums of rows of floats, from which filters are built. */
#ifndef LM_CORE_ROWS_H
#define LM_CORE_ROWS_H

#include <stddef.h>

#include "core/cpu.h"

/* One new pixel: `count` weights, for the old pixels from `first` on. */
typedef struct {
    int first, count;
    const float *weights;
} lm_taps;

/* Both may read up to LM_SLACK bytes past their input. */
typedef struct {
    /* out[i] = the sum over k of weights[k] x in[i + (first + k) x stride], for `length` values. */
    void (*blend)(const float *in, ptrdiff_t stride, lm_taps taps, size_t length, float *out);
    /* Pixel x of `out` from taps[x] along a row of pixels with up to four channels. */
    void (*across)(const float *in, int channels, const lm_taps *taps, int width, float *out);
} lm_row_kernels;
LM_DECLARE_KERNELS(lm_row_kernels)

#endif

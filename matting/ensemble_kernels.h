/* The loops of an ensemble: resampling along a line, and aggregating the members of each pixel. */
#ifndef LM_MATTING_ENSEMBLE_KERNELS_H
#define LM_MATTING_ENSEMBLE_KERNELS_H

#include "core/cpu.h"
#include "core/image.h"

enum { LM_MOST_MEMBERS = 256 };

/* Point i is at (x + i dx, y + i dy), where pixel centres are whole numbers. */
typedef struct {
    double x, y, dx, dy;
    int count;
} lm_sampling_line;

typedef struct {
    /* Catmull-Rom samples of one or three channels, clipped to 0..1. Beyond its edges the image is
     * reflected. `out` has slack. */
    void (*sample)(const lm_image *image, lm_sampling_line line, float *out);
    /* Values of 0 to 1 as codes of 8 or 16 bits. Both arrays have slack. */
    void (*bytes)(const float *values, int count, uint8_t *out);
    void (*codes)(const float *values, int count, uint16_t *out);
    /* For pixels `from` to `to`: the mean of the members but the `dropped` lowest and highest, and
     * twice the standard deviation of all. It works in whole vectors, so all have slack. */
    void (*aggregate)(const uint16_t *const *members, int count, int dropped, size_t from,
                      size_t to, float *alpha, float *disagreement);
} lm_ensemble_kernels;
LM_DECLARE_KERNELS(lm_ensemble_kernels)

#endif

/* The loops over pixels behind matting/errors.h. Every array has slack. */
#ifndef LM_MATTING_ERRORS_KERNELS_H
#define LM_MATTING_ERRORS_KERNELS_H

#include "core/cpu.h"
#include "matting/errors.h"

enum { LM_GRADIENT_REACH = 4, LM_GRADIENT_TAPS = 2 * LM_GRADIENT_REACH + 1 };

typedef struct {
    float bell[LM_GRADIENT_TAPS], slope[LM_GRADIENT_TAPS];
} lm_gradient_filter;

typedef struct {
    const float *alphas[2], *gradients[2];
    const float *trimap;   /* may be NULL */
    const uint8_t *levels; /* of connectivity, in tenths */
} lm_matte_errors_row;

typedef struct {
    /* The whole tenths that both reach. */
    void (*tenths)(const float *a, const float *b, size_t count, uint8_t *out);
    /* The gradient's length along row `y`, with the border repeated. `scratch` is two rows. */
    void (*gradient)(const lm_image *alpha, int y, const lm_gradient_filter *filter,
                     float *const *scratch, float *out);
    /* Adds a row to the plain sums. */
    void (*add)(const lm_matte_errors_row *row, int width, lm_matte_errors *sums);
} lm_matte_errors_kernels;
LM_DECLARE_KERNELS(lm_matte_errors_kernels)

#endif

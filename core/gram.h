/* The normal equations of a least-squares problem with many rows. */
#ifndef LM_CORE_GRAM_H
#define LM_CORE_GRAM_H

#include "core/cpu.h"

/* Rows are a multiple of LM_GRAM_STEP long. Batches of LM_GRAM_BATCH stay in the cache, and keep
 * the rounding of float sums small. */
enum { LM_GRAM_STEP = 16, LM_GRAM_BATCH = 48 };

typedef struct {
    void (*add)(const float *rows, int count, int length, double *sum);
} lm_gram_kernels;
LM_DECLARE_KERNELS(lm_gram_kernels)

static inline int lm_gram_length(int columns) {
    return (columns + LM_GRAM_STEP - 1) / LM_GRAM_STEP * LM_GRAM_STEP;
}

/* Adds each row's outer product to the lower triangle of a `length` x `length` matrix. What lies
 * above the diagonal is left undefined. */
static inline void lm_gram_add(const float *rows, int count, int length, double *sum) {
    lm_gram_kernels_get()->add(rows, count, length, sum);
}

#endif

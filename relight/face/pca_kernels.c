#include "core/vector.h"
#include "relight/face/pca.h"

/* Four lanes in every kernel set, so that sums have one order. */
typedef double quad __attribute__((vector_size(32), aligned(8)));
enum { QUADS = LM_PCA_SLAB / 4, ROWS = LM_PCA_ROWS };

static void multiply(const double *slab, int rows, int first, double *gram) {
    const quad *a = (const quad *)slab + (size_t)first * QUADS;
    for (int other = 0; other < first + ROWS; other += 2) {
        const quad *b = (const quad *)slab + (size_t)other * QUADS;
        quad sums[2 * ROWS] = {0};
        for (int q = 0; q < QUADS; q++) {
#pragma GCC unroll 8
            for (int i = 0; i < 2 * ROWS; i++)
                sums[i] += a[i / 2 * QUADS + q] * b[i % 2 * QUADS + q];
        }
#pragma GCC unroll 8
        for (int i = 0; i < 2 * ROWS; i++)
            gram[(size_t)(first + i / 2) * rows + other + i % 2] +=
                (sums[i][0] + sums[i][1]) + (sums[i][2] + sums[i][3]);
    }
}

static void combine(const double *slab, int rows, const double *weights,
                    float out[LM_PCA_ROWS][LM_PCA_SLAB]) {
    for (int q = 0; q < QUADS; q += 2) {
        const quad *row = (const quad *)slab + q;
        quad sums[2 * ROWS] = {0};
        for (int r = 0; r < rows; r++, row += QUADS) {
#pragma GCC unroll 8
            for (int i = 0; i < 2 * ROWS; i++)
                sums[i] += weights[i / 2 * rows + r] * row[i % 2];
        }
#pragma GCC unroll 8
        for (int i = 0; i < 2 * ROWS; i++)
            lm_v4_store(&out[i / 2][4 * (q + i % 2)], __builtin_convertvector(sums[i], lm_v4));
    }
}

LM_DEFINE_KERNELS(lm_pca_kernels) = {multiply, combine};

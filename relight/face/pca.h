/* Principal components of three values a vertex, through the samples' Gram matrix, in doubles. The
 * result is the same on any processor and any number of threads. */
#ifndef LM_RELIGHT_FACE_PCA_H
#define LM_RELIGHT_FACE_PCA_H

#include "core/cpu.h"
#include "relight/face/model.h"

/* It borrows its arrays. */
typedef struct {
    int count, vertex_count;
    const float (*offsets)[3]; /* sample k starts at [k * vertex_count] */
    /* They are observations less their mean. Else each is an independent cause of variation, at
     * one deviation. */
    bool centred;
    const float *mask; /* multiplies each vertex's values; may be NULL */
    int most;          /* components to keep */
    double share;      /* of the variance, which the fewest components must explain; 1 keeps all */
    int threads;
} lm_pca;

/* Components with no variance are left out. `variance` is the samples' whole, and may be NULL.
 * Free `basis` even if this fails. */
lm_status lm_pca_solve(const lm_pca *pca, lm_face_basis *basis, double *variance,
                       lm_error *err) LM_CHECKED;

/* A slab is LM_PCA_SLAB columns of every sample, and rows are taken LM_PCA_ROWS at a time. Its
 * values and the weights are floats held in doubles, so products are exact, fused or not. */
enum { LM_PCA_SLAB = 192, LM_PCA_ROWS = 4 };

typedef struct {
    /* Adds the products of the rows from `first` with all rows up to them, to a square matrix. */
    void (*multiply)(const double *slab, int rows, int first, double *gram);
    /* out[k] = the sum over i of weights[k * rows + i] x row i. */
    void (*combine)(const double *slab, int rows, const double *weights,
                    float out[LM_PCA_ROWS][LM_PCA_SLAB]);
} lm_pca_kernels;
LM_DECLARE_KERNELS(lm_pca_kernels)

#endif

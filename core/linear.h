/* Small dense linear algebra on symmetric n x n matrices of doubles, row-major. LAPACK's bits vary
 * with the processor and the threads, and these results go into samples. */
#ifndef LM_CORE_LINEAR_H
#define LM_CORE_LINEAR_H

#include <stdbool.h>

#include "core/error.h"

/* Replaces the lower triangle of `a`, which is all it reads, with L, where A = L L'. False if A is
 * not positive definite. */
bool lm_cholesky_factor(int n, double *a) LM_CHECKED;
/* Replaces `b` with the x of L L' x = b. */
void lm_cholesky_solve(int n, const double *factor, double *b);

/* Replaces `a` with its unit eigenvectors, one a row, in order of falling eigenvalue. Each vector's
 * largest component is positive. */
lm_status lm_symmetric_eigen(int n, double *a, double *values, lm_error *err) LM_CHECKED;

/* The x >= 0 that minimises x'Ax / 2 - b'x: non-negative least squares, from its normal equations.
 * A is positive semi-definite; an unknown that nothing constrains is 0. */
lm_status lm_solve_non_negative(int n, const double *a, const double *b, double *x,
                                lm_error *err) LM_CHECKED;

#endif

/* What the kernels of the Laplacian and of its multigrid share. */
#ifndef LM_MATTING_LAPLACIAN_VECTOR_H
#define LM_MATTING_LAPLACIAN_VECTOR_H

#include "core/vector.h"
#include "matting/laplacian.h"

/* Vectors wider than the baseline's are passed only to inlined functions. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define UNROLLED _Pragma("GCC unroll 25")

LM_INLINE lm_d4 lm_v4_widen(lm_v4 v) {
#ifdef __AVX2__
    /* GCC 12 would convert each half by itself. */
    return _mm256_cvtps_pd(v);
#else
    return __builtin_convertvector(v, lm_d4);
#endif
}

#endif

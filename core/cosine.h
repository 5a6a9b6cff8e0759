/* The cosine transform down the columns of an image: the Fourier transform of a signal that is
 * mirrored at both ends. It takes O(n log n) at every length, primes included. */
#ifndef LM_CORE_COSINE_H
#define LM_CORE_COSINE_H

#include <stdbool.h>

#include "core/cpu.h"
#include "core/image.h"

/* In place, each channel apart. Row k becomes the sum over y of row y times cos(pi k (y + 1/2) /
 * n). The inverse undoes that. */
lm_status lm_cosine_columns(lm_image *image, bool inverse, int threads, lm_error *err) LM_CHECKED;

typedef struct {
    float re, im;
} lm_complex;

typedef struct {
    int length;
    int padded;           /* of the transforms that are run: it has no prime factor above 7 */
    lm_complex *roots;    /* exp(-2 pi i k / padded) */
    lm_complex *shifts;   /* exp(-pi i k / 2 length) */
    lm_complex *chirp;    /* exp(-pi i k^2 / length), if `padded` is longer */
    lm_complex *response; /* the spectrum of the chirp's conjugate, over `padded` */
} lm_cosine_plan;

/* `work` has room for 4 x `padded` x `lanes` floats. */
typedef struct {
    int lanes;
    void (*spectrum)(const lm_cosine_plan *plan, lm_complex *signal, void *work);
    /* Transforms `count` columns, up to 2 x `lanes`. */
    void (*strip)(const lm_cosine_plan *plan, bool inverse, float *top, size_t stride, int count,
                  void *work);
} lm_cosine_kernels;
LM_DECLARE_KERNELS(lm_cosine_kernels)

#endif

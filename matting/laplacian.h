/* The matrix A of closed-form matting: the Laplacian plus the prior's weights. Only its unknown
 * pixels' rows are kept, in spans of eight pixels side by side. A vector is one lm_v8 a span, 0 in
 * the lanes of known pixels; A acts on `plane`, where a pixel can see its neighbours. */
#ifndef LM_MATTING_LAPLACIAN_H
#define LM_MATTING_LAPLACIAN_H

#include "core/cpu.h"
#include "matting/closed_form.h"
#include "matting/stripes.h"

enum { LM_SPAN = 8, LM_REACH = 2, LM_TAPS = 25, LM_OWN_TAP = 12 };

/* The widths are the data's and not the processor's, so that every kernel set has one layout. */
typedef float lm_v8 __attribute__((vector_size(32), aligned(32)));
typedef float lm_v8_unaligned __attribute__((vector_size(32), aligned(4), may_alias));
typedef double lm_d4 __attribute__((vector_size(32), aligned(32)));

/* (A v)[i] = taps[own] v[i] + the sum over the rest of 5x5 of taps[j] (v[j] - v[i]). In this form
 * rounding cannot disturb an even v, and the own tap is just the prior's weight. */
typedef struct {
    lm_v8 taps[LM_TAPS];
} lm_span_rows;

/* Of the 8x8 block of A that joins a span's own pixels. */
typedef struct {
    lm_v8 columns[LM_SPAN];
} lm_span_inverse;

typedef struct {
    int x, y;
    unsigned unknown; /* a bit for each lane */
} lm_span;

typedef struct {
    const lm_image *image, *trimap; /* borrowed */
    lm_stripes stripes;
    lm_span *spans;
    lm_span_rows *rows;
    lm_span_inverse *inverses;
    float *plane; /* with a margin of zeros */
    ptrdiff_t stride;
    size_t unknown;
} lm_laplacian;

/* The problem's image is RGB. It must be freed even if this fails. */
lm_status lm_laplacian_create(lm_laplacian *matrix, const lm_closed_form_problem *problem,
                              double epsilon, int threads, lm_error *err) LM_CHECKED;
void lm_laplacian_free(lm_laplacian *matrix);
void lm_laplacian_clear(const lm_laplacian *matrix);

static inline float *lm_laplacian_at(const lm_laplacian *matrix, int x, int y) {
    return matrix->plane + (y + LM_REACH) * matrix->stride + x + LM_SPAN;
}
static inline lm_v8 *lm_laplacian_span(const lm_laplacian *matrix, int span) {
    return (lm_v8 *)lm_laplacian_at(matrix, matrix->spans[span].x, matrix->spans[span].y);
}

/* The context of the kernels' work on a stripe. */
typedef struct {
    const lm_laplacian *matrix;
    const lm_v8 *in;
    lm_v8 *out;
} lm_laplacian_pass;

typedef struct {
    /* Fills in a stripe's rows and inverses. `weight` may be NULL. False if memory ran out. */
    bool (*build)(const lm_laplacian *matrix, const lm_image *weight, double epsilon, int first,
                  int end);
    lm_stripe_work *multiply; /* out = A plane */
    /* Block Gauss-Seidel steps of the plane towards A plane = in. */
    lm_stripe_work *forwards, *backwards;
} lm_laplacian_kernels;
LM_DECLARE_KERNELS(lm_laplacian_kernels)

#endif

#include "matting/laplacian_vector.h"

enum { WINDOW = 9, PAIRS = WINDOW * (WINDOW - 1) / 2, GROUP = 4 };

/* What the windows of the last three rows add to A, for each pair of their pixels. Entry x + 1 is
 * the window around column x. Groups of four are worked out when first needed. */
typedef struct {
    const lm_image *image;
    double epsilon;
    ptrdiff_t stride;
    float *pairs; /* [3][PAIRS][stride] */
    int *rows;    /* [3][stride / GROUP]: 2 more than the row that each group holds */
} windows;

LM_INLINE int pair_of(int i, int j) {
    return i > j ? i * (i - 1) / 2 + j : j * (j - 1) / 2 + i;
}

LM_INLINE float *pairs_of(const windows *all, int y) {
    return all->pairs + (y + 3) % 3 * all->stride * PAIRS;
}

LM_INLINE lm_d4 dot(const lm_d4 *a, const lm_d4 *b) {
    lm_d4 sum = {0};
    UNROLLED for (int i = 0; i < WINDOW; i++) sum += a[i] * b[i];
    return sum;
}

/* The colours of four windows, less their means. The first window's left column is `left`. */
LM_INLINE void centre_colours(const lm_image *image, int left, int y, lm_d4 colours[3][WINDOW]) {
    int columns[GROUP + 2];
    for (int k = 0, x = left; k < GROUP + 2; k++, x++)
        columns[k] = 3 * (x < 0 ? 0 : x < image->width ? x : image->width - 1);
    for (int c = 0; c < 3; c++) {
        lm_d4 sum = {0};
        UNROLLED for (int i = 0; i < WINDOW; i++) {
            const float *row = lm_image_row(image, y - 1 + i / 3) + c;
            const int *at = columns + i % 3;
            const lm_v4 values = {row[at[0]], row[at[1]], row[at[2]], row[at[3]]};
            sum += colours[c][i] = lm_v4_widen(values);
        }
        UNROLLED for (int i = 0; i < WINDOW; i++) colours[c][i] -= sum * (1. / WINDOW);
    }
}

/* A window joins pixels i and j by -1/9 - c[i]' (C' C + epsilon)^-1 c[j]. This needs doubles:
 * across an edge the two terms cancel to within epsilon. */
static void fill_group(const windows *all, int entry, int y) {
    const lm_image *image = all->image;
    float *out = pairs_of(all, y) + entry;
    if (y < 1 || y > image->height - 2) {
        for (int pair = 0; pair < PAIRS; pair++)
            lm_v4_store(out + pair * all->stride, (lm_v4){0});
        return;
    }
    lm_d4 c[3][WINDOW], scaled[3][WINDOW];
    centre_colours(image, entry - 2, y, c);
    const double epsilon = all->epsilon;
    /* C' C + epsilon = L D L' */
    const lm_d4 rg = dot(c[0], c[1]), rb = dot(c[0], c[2]), by0 = 1 / (dot(c[0], c[0]) + epsilon);
    const lm_d4 l10 = rg * by0, l20 = rb * by0, by1 = 1 / (dot(c[1], c[1]) + epsilon - l10 * rg);
    const lm_d4 gb = dot(c[1], c[2]) - l20 * rg, l21 = gb * by1;
    const lm_d4 by2 = 1 / (dot(c[2], c[2]) + epsilon - l20 * rb - l21 * gb);
    UNROLLED for (int i = 0; i < WINDOW; i++) {
        c[1][i] -= l10 * c[0][i];
        c[2][i] -= l20 * c[0][i] + l21 * c[1][i];
        scaled[0][i] = c[0][i] * by0, scaled[1][i] = c[1][i] * by1, scaled[2][i] = c[2][i] * by2;
    }
    lm_v4 inside;
    for (int k = 0, x = entry - 1; k < GROUP; k++, x++)
        inside[k] = x >= 1 && x <= image->width - 2;
    UNROLLED for (int i = 1; i < WINDOW; i++) {
        UNROLLED for (int j = 0; j < i; j++) {
            const lm_d4 link = -1. / WINDOW - scaled[0][i] * c[0][j] - scaled[1][i] * c[1][j] -
                               scaled[2][i] * c[2][j];
            lm_v4_store(out + pair_of(i, j) * all->stride,
                        __builtin_convertvector(link, lm_v4) * inside);
        }
    }
}

static void sum_windows(const windows *all, lm_span span, lm_span_rows *rows) {
    for (int y = span.y - 1; y <= span.y + 1; y++)
        for (int entry = span.x; entry <= span.x + LM_SPAN; entry += GROUP) {
            int *held = all->rows + ((y + 3) % 3 * all->stride + entry) / GROUP;
            if (*held != y + 2)
                fill_group(all, entry, y);
            *held = y + 2;
        }
    lm_v8 taps[LM_TAPS] = {0}, unknown;
    /* Pixel i of the window. Both rows of a pair add its windows in one order, so A is symmetric.
     */
    UNROLLED for (int i = 0; i < WINDOW; i++) {
        const float *pairs = pairs_of(all, span.y + 1 - i / 3) + span.x + 2 - i % 3;
        UNROLLED for (int j = 0; j < WINDOW; j++) {
            if (j != i)
                taps[LM_OWN_TAP + (j / 3 - i / 3) * 5 + j % 3 - i % 3] +=
                    *(const lm_v8_unaligned *)(pairs + pair_of(i, j) * all->stride);
        }
    }
    for (int i = 0; i < LM_SPAN; i++)
        unknown[i] = (float)(span.unknown >> i & 1);
    UNROLLED for (int t = 0; t < LM_TAPS; t++) rows->taps[t] = taps[t] * unknown;
}

/* By L D L' of its five diagonals. They are made a little stronger, which only slows the sweeps,
 * so that rounding cannot make a pivot negative. */
static void invert_block(const lm_span_rows *rows, unsigned unknown, lm_span_inverse *inverse) {
    lm_v8 diagonal = rows->taps[LM_OWN_TAP] * 2;
    UNROLLED for (int t = 0; t < LM_TAPS; t++) diagonal -= rows->taps[t];
    /* These start at 2, after two rows of nothing. */
    float by[LM_SPAN + 2] = {0}, near[LM_SPAN + 4] = {0}, far[LM_SPAN + 4] = {0};
    lm_v8 solved[LM_SPAN + 4] = {0};
    UNROLLED for (int i = 0; i < LM_SPAN; i++) {
        const int k = i + 2;
        const float second = rows->taps[LM_OWN_TAP - 2][i];
        const float first = rows->taps[LM_OWN_TAP - 1][i] - second * near[k - 1];
        far[k] = second * by[k - 2], near[k] = first * by[k - 1];
        const float pivot = diagonal[i] * 1.0001f + 1e-6f - far[k] * second - near[k] * first;
        by[k] = unknown >> i & 1 && pivot > 0 ? 1 / pivot : 0;
        solved[k][i] = 1;
        solved[k] -= solved[k - 1] * near[k] + solved[k - 2] * far[k];
    }
    UNROLLED for (int k = LM_SPAN + 1; k >= 2; k--) {
        solved[k] = solved[k] * by[k] - solved[k + 1] * near[k + 1] - solved[k + 2] * far[k + 2];
        inverse->columns[k - 2] = solved[k];
    }
}

static bool build(const lm_laplacian *matrix, const lm_image *weight, double epsilon, int first,
                  int end) {
    const ptrdiff_t stride = matrix->stride;
    LM_AUTO_FREE float *pairs = lm_alloc(stride * 3 * PAIRS, sizeof *pairs);
    LM_AUTO_FREE int *held = lm_alloc_zeroed(stride * 3 / GROUP, sizeof *held);
    if (!pairs || !held)
        return false;
    const windows all = {matrix->image, epsilon, stride, pairs, held};
    for (int s = first; s < end; s++) {
        const lm_span span = matrix->spans[s];
        sum_windows(&all, span, &matrix->rows[s]);
        for (int i = 0; weight && i < LM_SPAN; i++)
            if (span.unknown >> i & 1)
                matrix->rows[s].taps[LM_OWN_TAP][i] = *lm_image_at(weight, span.x + i, span.y);
        invert_block(&matrix->rows[s], span.unknown, &matrix->inverses[s]);
    }
    return true;
}

LM_INLINE lm_v8 product(const lm_span_rows *rows, const lm_v8 *at, ptrdiff_t stride) {
    const lm_v8 own = *at;
    lm_v8 sums[5] = {[LM_REACH] = rows->taps[LM_OWN_TAP] * own};
    UNROLLED for (int t = 0; t < LM_TAPS; t++) {
        const float *other = (const float *)at + (t / 5 - LM_REACH) * stride + t % 5 - LM_REACH;
        if (t != LM_OWN_TAP)
            sums[t / 5] += rows->taps[t] * (*(const lm_v8_unaligned *)other - own);
    }
    return (sums[0] + sums[1]) + (sums[3] + sums[4]) + sums[2];
}

static void multiply(const void *context, int first, int end) {
    const lm_laplacian_pass *pass = context;
    const lm_laplacian matrix = *pass->matrix;
    for (int s = first; s < end; s++)
        pass->out[s] = product(&matrix.rows[s], lm_laplacian_span(&matrix, s), matrix.stride);
}

LM_INLINE void relax(const lm_laplacian *matrix, const lm_v8 *in, int s) {
    lm_v8 *at = lm_laplacian_span(matrix, s), steps[2] = {0};
    const lm_v8 left = in[s] - product(&matrix->rows[s], at, matrix->stride);
    UNROLLED for (int i = 0; i < LM_SPAN; i++) steps[i % 2] +=
        matrix->inverses[s].columns[i] * left[i];
    *at += steps[0] + steps[1];
}

static void forwards(const void *context, int first, int end) {
    const lm_laplacian_pass *pass = context;
    const lm_laplacian matrix = *pass->matrix;
    for (int s = first; s < end; s++)
        relax(&matrix, pass->in, s);
}

static void backwards(const void *context, int first, int end) {
    const lm_laplacian_pass *pass = context;
    const lm_laplacian matrix = *pass->matrix;
    for (int s = end - 1; s >= first; s--)
        relax(&matrix, pass->in, s);
}

LM_DEFINE_KERNELS(lm_laplacian_kernels) = {build, multiply, forwards, backwards};

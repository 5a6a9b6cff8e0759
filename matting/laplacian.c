#include "matting/laplacian.h"

#include <string.h>

#include "matting/trimap.h"

/* About 13 GiB. */
enum { MOST_UNKNOWN = 64000000 };

static unsigned unknown_lanes(const lm_image *trimap, int x, int y) {
    const float *values = lm_image_at(trimap, x, y);
    const int count = trimap->width - x < LM_SPAN ? trimap->width - x : LM_SPAN;
    unsigned bits = 0;
    for (int i = 0; i < count; i++)
        bits |= (unsigned)lm_trimap_is_unknown(values[i]) << i;
    return bits;
}

/* A row lists its even spans and then its odd ones, so that no step of a sweep waits for the one
 * just before it. */
static lm_status find_spans(lm_laplacian *matrix, const lm_image *trimap, lm_error *err) {
    size_t count = 0, capacity = 0;
    for (int y = 0; y < trimap->height; y++) {
        LM_TRY(lm_reserve(&matrix->spans, &capacity, count + trimap->width, sizeof(lm_span), err));
        for (int start = 0; start <= LM_SPAN; start += LM_SPAN)
            for (int x = start; x < trimap->width; x += 2 * LM_SPAN) {
                const unsigned unknown = unknown_lanes(trimap, x, y);
                if (!unknown)
                    continue;
                matrix->spans[count++] = (lm_span){x, y, unknown};
                matrix->unknown += __builtin_popcount(unknown);
            }
        matrix->stripes.firsts[y / LM_STRIPE_ROWS + 1] = (int)count;
    }
    return LM_OK;
}

static size_t plane_values(const lm_laplacian *matrix) {
    return (size_t)matrix->stride * (matrix->image->height + 2 * LM_REACH);
}

void lm_laplacian_clear(const lm_laplacian *matrix) {
    memset(matrix->plane, 0, plane_values(matrix) * sizeof(float));
}

lm_status lm_laplacian_create(lm_laplacian *matrix, const lm_closed_form_problem *problem,
                              double epsilon, int threads, lm_error *err) {
    const lm_image *image = problem->image;
    const ptrdiff_t across = (image->width + LM_SPAN - 1) / LM_SPAN;
    *matrix = (lm_laplacian){image, problem->trimap, .stride = (across + 2) * LM_SPAN};
    const lm_stripes *stripes = &matrix->stripes;
    LM_TRY(lm_stripes_create(&matrix->stripes, image->height, threads, err));
    LM_TRY(find_spans(matrix, problem->trimap, err));
    if (matrix->unknown > MOST_UNKNOWN)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%zu pixels are unknown, and the limit is %d; mark more as known, or "
                       "reduce the image",
                       matrix->unknown, MOST_UNKNOWN);
    matrix->rows = lm_alloc(lm_stripes_items(stripes), sizeof *matrix->rows);
    matrix->inverses = lm_alloc(lm_stripes_items(stripes), sizeof *matrix->inverses);
    matrix->plane = lm_alloc_zeroed(plane_values(matrix), sizeof(float));
    if (!matrix->rows || !matrix->inverses || !matrix->plane)
        return LM_FAIL_MEMORY(err);
    const lm_laplacian_kernels *kernels = lm_laplacian_kernels_get();
    bool built = true;
#pragma omp parallel for schedule(dynamic) num_threads(lm_stripes_threads(stripes)) reduction(& : built)
    for (int i = 0; i < stripes->count; i++)
        built &= kernels->build(matrix, problem->weight, epsilon, stripes->firsts[i],
                                stripes->firsts[i + 1]);
    return built ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_laplacian_free(lm_laplacian *matrix) {
    free(matrix->stripes.firsts);
    free(matrix->spans);
    free(matrix->rows);
    free(matrix->inverses);
    free(matrix->plane);
}

#include "core/cosine.h"

#include <omp.h>

#include "core/geometry.h"

static bool has_small_factors(int n, int largest) {
    for (int factor = 2; factor <= largest; factor++)
        while (n % factor == 0)
            n /= factor;
    return n == 1;
}

static lm_complex turned(double turns, double length) {
    return (lm_complex){(float)(length * cos(2 * LM_PI * turns)),
                        (float)(length * sin(2 * LM_PI * turns))};
}

/* Bluestein's way: a transform of any length is a convolution with a chirp, which may be padded. */
static void fill_chirp(const lm_cosine_plan *plan, void *work) {
    int64_t n = plan->length;
    for (int64_t k = 0; k < n; k++) {
        double turns = (double)(k * k % (2 * n)) / (double)(2 * n);
        plan->chirp[k] = turned(-turns, 1);
        plan->response[k] = plan->response[k ? plan->padded - k : 0] =
            turned(turns, 1.0 / plan->padded);
    }
    lm_cosine_kernels_get()->spectrum(plan, plan->response, work);
}

lm_status lm_cosine_columns(lm_image *image, bool inverse, int threads, lm_error *err) {
    const lm_cosine_kernels *kernels = lm_cosine_kernels_get();
    int n = image->height, padded = n;
    if (!has_small_factors(n, 7))
        for (padded = 2 * n - 1; !has_small_factors(padded, 5);)
            padded++;
    int columns = image->width * image->channels, wide = 2 * kernels->lanes;
    int strips = (columns + wide - 1) / wide;
    threads = LM_CLAMP(threads, 1, strips);
    size_t each = 2 * (size_t)padded * wide;
    LM_AUTO_FREE float *work = lm_alloc(each * threads, sizeof *work);
    LM_AUTO_FREE lm_complex *tables = lm_alloc_zeroed(2 * (size_t)(padded + n), sizeof *tables);
    if (!work || !tables)
        return LM_FAIL_MEMORY(err);
    lm_complex *shifts = tables + padded;
    lm_cosine_plan plan = {n, padded, tables, shifts, shifts + n, shifts + n + n};
    for (int k = 0; k < padded; k++)
        plan.roots[k] = turned((double)-k / padded, 1);
    for (int k = 0; k < n; k++)
        plan.shifts[k] = turned(-k / (4.0 * n), 1);
    if (padded > n)
        fill_chirp(&plan, work);
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int left = 0; left < columns; left += wide)
        kernels->strip(&plan, inverse, image->pixels + left, columns, LM_MIN(wide, columns - left),
                       work + each * omp_get_thread_num());
    return LM_OK;
}

/* Hockney's method. A cosine transform down the columns leaves one tridiagonal system along each
 * row, which is quicker to solve than to transform, and as exact. */
#include "core/poisson.h"

#include <omp.h>

#include "core/cosine.h"
#include "core/geometry.h"

enum { MOST_CHANNELS = 4 };

/* In doubles, since the lowest frequencies' systems are nearly singular. `work` has room for one
 * channel more than the row. */
static inline __attribute__((always_inline)) void solve_row(float *row, int width, int channels,
                                                            double eigenvalue, double *work) {
    double *gains = work + (size_t)width * channels, carried[MOST_CHANNELS] = {0};
    double gain = 1, before = 0;
    for (int x = 0; x < width; x++) {
        /* Pivots soon settle, which saves the division. The mean's last is 0: any value will do. */
        if (gain != before || x == width - 1) {
            double pivot = eigenvalue + (x < width - 1) + (1 - gain);
            before = x ? gain : 0;
            gain = pivot > 0 ? 1 / pivot : 0;
        }
        gains[x] = gain;
#pragma GCC unroll 4
        for (int c = 0; c < channels; c++)
            work[x * channels + c] = carried[c] = (row[x * channels + c] + carried[c]) * gain;
    }
    double next[MOST_CHANNELS] = {0};
    for (int x = width - 1; x >= 0; x--)
#pragma GCC unroll 4
        for (int c = 0; c < channels; c++)
            row[x * channels + c] = (float)(next[c] = work[x * channels + c] + gains[x] * next[c]);
}

/* The columns' means should add up to 0. What rounding has left would grow into a parabola. */
static void centre(float *row, int width, int channels) {
    for (int c = 0; c < channels; c++) {
        double sum = 0, owed = 0;
        for (int x = 0; x < width; x++)
            sum += row[x * channels + c];
        for (int x = 0; x < width; x++) {
            owed += row[x * channels + c] - sum / width;
            owed -= row[x * channels + c] = (float)owed;
        }
    }
}

lm_status lm_poisson_solve(lm_image *image, int threads, lm_error *err) {
    int width = image->width, height = image->height, channels = image->channels;
    threads = LM_CLAMP(threads, 1, height);
    size_t each = (size_t)width * (channels + 1);
    LM_AUTO_FREE double *work = lm_alloc(each * threads, sizeof *work);
    if (!work)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_cosine_columns(image, false, threads, err));
    centre(image->pixels, width, channels);
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int k = 0; k < height; k++) {
        double root = 2 * sin(LM_PI * k / (2 * height)), *own = work + each * omp_get_thread_num();
        if (channels == 3)
            solve_row(lm_image_row(image, k), width, 3, root * root, own);
        else
            solve_row(lm_image_row(image, k), width, channels, root * root, own);
    }
    return lm_cosine_columns(image, true, threads, err);
}

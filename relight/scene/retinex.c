#include "relight/scene/retinex.h"

#include <omp.h>
#include <string.h>

#include "core/geometry.h"
#include "core/poisson.h"
#include "relight/scene/retinex_kernels.h"

/* A band encodes its own rows and one more each way, three at a time. MARGIN floats part them. */
enum { BAND = 64, MARGIN = 32 };

/* In 255ths. A difference of exactly the threshold is dropped, however it was rounded. */
static const double rounding = 1e-3;

typedef struct {
    const lm_array *image;
    const lm_retinex_request *request;
    lm_image *albedo;
    lm_row_moments *moments; /* of each row */
    float *rows;             /* three for each thread */
    size_t stride;
    int threads;
} task;

enum { DROPPED = 1, FAULTY = 2 };

static float *encoded_row(const task *t, int y) {
    return t->rows + MARGIN + (3 * (size_t)omp_get_thread_num() + (y + 3) % 3) * t->stride;
}

/* Repeating the border's pixels makes the differences across it 0. */
static bool encode_row(const task *t, int y) {
    int channels = t->image->channels, count = t->image->width * channels;
    float *row = encoded_row(t, y);
    lm_array_row(t->image, LM_CLAMP(y, 0, t->image->height - 1), row);
    bool sound = lm_retinex_kernels_get()->encode(row, count, t->request->space);
    memcpy(row - channels, row, channels * sizeof *row);
    memcpy(row + count, row + count - channels, channels * sizeof *row);
    return sound;
}

static int difference_band(const task *t, int top) {
    const lm_retinex_kernels *kernels = lm_retinex_kernels_get();
    int width = t->image->width, channels = t->image->channels, found = 0;
    double asked = t->request->threshold;
    float threshold = (float)((asked + fmin(rounding, asked * rounding)) / 255);
    for (int y = top - 2; y < LM_MIN(top + BAND, t->image->height); y++) {
        found |= encode_row(t, y + 1) ? 0 : FAULTY;
        if (y < top)
            continue;
        const float *row = encoded_row(t, y);
        t->moments[y] = kernels->measure(row, width, channels);
        if (kernels->laplacian(encoded_row(t, y - 1), row, encoded_row(t, y + 1), width * channels,
                               channels, threshold, lm_image_row(t->albedo, y)))
            found |= DROPPED;
    }
    return found;
}

/* Of the whole picture. Its spread is the variance. */
static lm_row_moments combine(const task *t) {
    lm_row_moments all = {0};
    int height = t->image->height;
    for (int c = 0; c < t->image->channels; c++) {
        for (int y = 0; y < height; y++)
            all.mean[c] += t->moments[y].mean[c] / height;
        for (int y = 0; y < height; y++) {
            double gap = t->moments[y].mean[c] - all.mean[c];
            all.spread[c] += (t->moments[y].spread[c] / t->image->width + gap * gap) / height;
        }
    }
    return all;
}

/* Of `wanted`'s mean and variance, and back to light. */
static void restore(const task *t, lm_row_moments wanted) {
    const lm_retinex_kernels *kernels = lm_retinex_kernels_get();
    int width = t->image->width, height = t->image->height, channels = t->image->channels;
#pragma omp parallel for num_threads(t->threads) schedule(static)
    for (int y = 0; y < height; y++)
        t->moments[y] = kernels->measure(lm_image_row(t->albedo, y), width, channels);
    lm_row_moments found = combine(t);
    float gains[4], offsets[4];
    for (int c = 0; c < channels; c++) {
        /* A channel with no edge comes out flat, but for rounding that must not be magnified. */
        bool flat = found.spread[c] <= 1e-10 * wanted.spread[c] || found.spread[c] == 0;
        gains[c] = flat ? 0 : (float)sqrt(wanted.spread[c] / found.spread[c]);
        offsets[c] = (float)(wanted.mean[c] - gains[c] * found.mean[c]);
    }
#pragma omp parallel for num_threads(t->threads) schedule(static)
    for (int y = 0; y < height; y++) {
        float *out = lm_image_row(t->albedo, y), *original = encoded_row(t, 0);
        kernels->decode(out, width * channels, channels, gains, offsets, t->request->space,
                        t->request->unclipped ? -INFINITY : 0);
        if (channels % 2)
            continue;
        lm_array_row(t->image, y, original);
        for (int i = channels - 1; i < width * channels; i += channels)
            out[i] = original[i];
    }
}

/* With nothing dropped the solution is the picture itself, which a copy gives without rounding. */
static void copy(const task *t) {
    lm_array image = *t->image;
    image.light = !t->request->unclipped;
    for (int y = 0; y < image.height; y++)
        lm_array_row(&image, y, lm_image_row(t->albedo, y));
}

lm_status lm_retinex_array(const lm_array *image, const lm_retinex_request *request,
                           lm_image *albedo, lm_error *err) {
    LM_AUTO(lm_image) result = {0};
    LM_TRY(lm_image_create(&result, image->width, image->height, image->channels, err));
    int threads = LM_CLAMP(request->threads, 1, (image->height + BAND - 1) / BAND), found = 0;
    size_t stride = (size_t)image->width * image->channels + MARGIN;
    LM_AUTO_FREE float *rows = lm_alloc_zeroed(3 * stride * threads + MARGIN, sizeof *rows);
    LM_AUTO_FREE lm_row_moments *moments = lm_alloc(image->height, sizeof *moments);
    if (!rows || !moments)
        return LM_FAIL_MEMORY(err);
    task t = {image, request, &result, moments, rows, stride, threads};
#pragma omp parallel for num_threads(threads) schedule(static) reduction(| : found)
    for (int top = 0; top < image->height; top += BAND)
        found |= difference_band(&t, top);
    if (found & FAULTY)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "the picture has values that are NaN, infinite or beyond 1e15; replace them");
    if (found & DROPPED) {
        LM_TRY(lm_poisson_solve(&result, threads, err));
        restore(&t, combine(&t));
    } else {
        copy(&t);
    }
    *albedo = lm_image_take(&result);
    return LM_OK;
}

lm_status lm_retinex(const lm_image *image, const lm_retinex_request *request, lm_image *albedo,
                     lm_error *err) {
    lm_array array = lm_array_of(image);
    return lm_retinex_array(&array, request, albedo, err);
}

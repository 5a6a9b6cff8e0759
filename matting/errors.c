#include "matting/errors.h"

#include <math.h>
#include <string.h>

#include "formats/matte.h"
#include "matting/errors_kernels.h"

enum { THRESHOLDS = 10 };

/* Part of a row, and a node of a union-find forest whose roots are each region's first run. */
typedef struct {
    uint32_t start, end, parent, area;
} run;

typedef struct {
    run *items;
    size_t count, capacity;
} runs;

static void runs_free(runs *list) {
    free(list->items);
}

static uint32_t root(run *items, uint32_t i) {
    while (items[i].parent != i)
        i = items[i].parent = items[items[i].parent].parent;
    return i;
}

static void join(run *items, uint32_t a, uint32_t b) {
    a = root(items, a), b = root(items, b);
    if (a == b)
        return;
    uint32_t first = a < b ? a : b, second = a < b ? b : a;
    items[second].parent = first;
    items[first].area += items[second].area;
}

/* The 4-connected regions in which `passes` is not 0. */
static lm_status find_regions(const uint8_t *passes, lm_size size, runs *list, lm_error *err) {
    const uint32_t width = size.width;
    size_t above = list->count = 0;
    for (uint32_t y = 0; y < (uint32_t)size.height; y++) {
        LM_TRY(lm_reserve(&list->items, &list->capacity, list->count + width, sizeof(run), err));
        run *items = list->items;
        const size_t first = list->count;
        const uint8_t *end = passes + (size_t)(y + 1) * width, *at = end - width;
        while ((at = memchr(at, 1, end - at))) {
            const uint8_t *stop = memchr(at, 0, end - at);
            stop = stop ? stop : end;
            const uint32_t i = list->count++;
            items[i] = (run){at - passes, stop - passes, i, stop - at};
            while (above < first && items[above].end + width <= items[i].start)
                above++;
            for (size_t k = above; k < first && items[k].start + width < items[i].end; k++)
                join(items, k, i);
            at = stop;
        }
        above = first;
    }
    return LM_OK;
}

/* For each pixel, how many thresholds in a row find it in the largest region that passes. */
static lm_status find_levels(const lm_image *matte, const lm_image *truth, uint8_t *levels,
                             lm_error *err) {
    const lm_matte_errors_kernels *kernels = lm_matte_errors_kernels_get();
    const size_t area = lm_image_area(matte);
    LM_AUTO_FREE uint8_t *passed = lm_alloc(area, 1), *passes = lm_alloc(area, 1);
    LM_AUTO(runs) list = {0};
    if (!passed || !passes)
        return LM_FAIL_MEMORY(err);
    kernels->tenths(matte->pixels, truth->pixels, area, passed);
    for (int level = 0; level < THRESHOLDS; level++) {
#pragma omp simd
        for (size_t i = 0; i < area; i++)
            passes[i] = passed[i] > (uint8_t)level;
        LM_TRY(find_regions(passes, (lm_size){matte->width, matte->height}, &list, err));
        uint32_t largest = 0;
        for (uint32_t i = 0; i < list.count; i++)
            if (list.items[i].area > list.items[largest].area)
                largest = i;
        for (uint32_t i = 0; i < list.count; i++) {
            if (root(list.items, i) != largest)
                continue;
            const size_t start = list.items[i].start, end = list.items[i].end;
#pragma omp simd
            for (size_t k = start; k < end; k++)
                levels[k] += levels[k] == (uint8_t)level;
        }
    }
    return LM_OK;
}

/* A Gaussian and its derivative, each of unit norm, so that their product has it too. */
static lm_gradient_filter gradient_filter(void) {
    const double sigma = 1.4;
    double bell[LM_GRADIENT_TAPS], bells = 0, slopes = 0;
    for (int k = 0, x = -LM_GRADIENT_REACH; k < LM_GRADIENT_TAPS; k++, x++) {
        bell[k] = exp(-x * x / (2 * sigma * sigma));
        bells += bell[k] * bell[k];
        slopes += x * x * bell[k] * bell[k];
    }
    lm_gradient_filter filter;
    for (int k = 0, x = -LM_GRADIENT_REACH; k < LM_GRADIENT_TAPS; k++, x++) {
        filter.bell[k] = (float)(bell[k] / sqrt(bells));
        filter.slope[k] = (float)(x * bell[k] / sqrt(slopes));
    }
    return filter;
}

lm_status lm_matte_take_sound(lm_picture *picture, lm_image *alpha, lm_error *err) {
    const lm_image *image = &picture->image;
    const size_t step = !picture->bits && lm_picture_uses_alpha(picture) ? image->channels : 1;
    /* There is room for the overshoot of resampling. */
    for (size_t i = step - 1; !picture->bits && i < lm_image_values(image); i += step)
        if (!(image->pixels[i] > -0.5f && image->pixels[i] < 1.5f))
            return LM_FAIL(err, LM_BAD_DATA, "a matte holds %g; give it values of 0 to 1",
                           image->pixels[i]);
    return lm_picture_take_matte(picture, alpha, err);
}

static bool is_like(const lm_image *image, const lm_image *other) {
    return image->width == other->width && image->height == other->height && image->channels == 1;
}

lm_status lm_matte_errors_measure(const lm_image *matte, const lm_image *truth,
                                  const lm_image *trimap, lm_matte_errors *errors, lm_error *err) {
    if (!is_like(matte, truth) || !is_like(truth, matte) || (trimap && !is_like(trimap, truth)))
        return LM_FAIL(err, LM_BAD_DATA,
                       "a matte, its truth and its trimap differ in size; give them the truth's");
    const size_t width = matte->width, stride = width + LM_SLACK;
    LM_AUTO_FREE uint8_t *levels = lm_alloc_zeroed(lm_image_area(matte), 1);
    LM_AUTO_FREE float *rows = lm_alloc_zeroed(4 * stride, sizeof(float));
    if (!levels || !rows)
        return LM_FAIL_MEMORY(err);
    LM_TRY(find_levels(matte, truth, levels, err));
    const lm_matte_errors_kernels *kernels = lm_matte_errors_kernels_get();
    const lm_gradient_filter filter = gradient_filter();
    float *const scratch[] = {rows + 2 * stride, rows + 3 * stride};
    *errors = (lm_matte_errors){0};
    for (int y = 0; y < matte->height; y++) {
        kernels->gradient(matte, y, &filter, scratch, rows);
        kernels->gradient(truth, y, &filter, scratch, rows + stride);
        const lm_matte_errors_row row = {{lm_image_row(matte, y), lm_image_row(truth, y)},
                                         {rows, rows + stride},
                                         trimap ? lm_image_row(trimap, y) : NULL,
                                         levels + y * width};
        kernels->add(&row, matte->width, errors);
    }
    errors->sad /= 1000, errors->gradient /= 1000, errors->connectivity /= 1000;
    errors->mse /= errors->pixels ? (double)errors->pixels : 1;
    return LM_OK;
}

lm_status lm_matte_read_sound(const char *path, lm_image *alpha, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_read(path, &(lm_read_options){.data = true}, &picture, err));
    const lm_status status = lm_matte_take_sound(&picture, alpha, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    return status;
}

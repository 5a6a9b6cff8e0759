#include "relight/stack.h"

#include <string.h>

static lm_status check_image(const lm_array *image, lm_size size, int channels, lm_error *err) {
    if (image->width != size.width || image->height != size.height || image->channels != channels)
        return LM_FAIL(err, LM_BAD_USAGE, "it is %dx%d with %d channels; make it %dx%d with %d",
                       image->width, image->height, image->channels, size.width, size.height,
                       channels);
    return LM_OK;
}

static lm_status take_lamp(const lm_array *image, const double *towards, lm_view *view,
                           lm_error *err) {
    lm_vec3 lamp = {towards[0], towards[1], towards[2]};
    if (!isnormal(lm_vec3_length(lamp)))
        return LM_FAIL(err, LM_BAD_USAGE, "its direction is zero or not finite");
    view->lamps[view->lamp_count++] = lm_vec3_unit(lamp);
    return check_image(image, view->size, 3, err);
}

static lm_status take_matte(const lm_array *matte, lm_view *view, lm_error *err) {
    LM_TRY(check_image(matte, view->size, 1, err));
    LM_TRY(lm_array_copy(matte, &view->alpha, err));
    for (size_t i = 0; i < lm_image_area(&view->alpha); i++)
        if (!(view->alpha.pixels[i] <= 1.001f))
            return LM_FAIL(err, LM_BAD_DATA, "it has the value %g; scale it to lie from 0 to 1",
                           view->alpha.pixels[i]);
    return LM_OK;
}

lm_status lm_stack_view(const lm_array *images, const double *lamps, int count,
                        const lm_array *matte, lm_view *view, lm_error *err) {
    *view = (lm_view){.size = {images->width, images->height},
                      .rotation = lm_mat3_diagonal(1, 1, 1),
                      .lamps = lm_alloc(count, sizeof(lm_vec3))};
    if (!view->lamps)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++) {
        lm_status status = take_lamp(&images[i], lamps + 3 * i, view, err);
        if (status) {
            lm_error_prefix(err, "lamp %d", i);
            return status;
        }
    }
    lm_status status = matte ? take_matte(matte, view, err) : LM_OK;
    if (status)
        lm_error_prefix(err, "the matte");
    return status;
}

lm_status lm_stack_relight(const lm_array *images, int count, const float *weights, int threads,
                           lm_image *sum, lm_error *err) {
    /* A band of the sum stays in the cache while every image passes by. */
    enum { BAND_PIXELS = 8192 };
    LM_TRY(lm_image_create(sum, images->width, images->height, 3, err));
    const lm_array_kernels *kernels = lm_array_kernels_get();
    const int band = LM_MAX(BAND_PIXELS / sum->width, 1), length = 3 * sum->width;
    bool finite = true;
#pragma omp parallel for schedule(dynamic) num_threads(LM_MAX(threads, 1)) reduction(&& : finite)
    for (int top = 0; top < sum->height; top += band) {
        int end = LM_MIN(top + band, sum->height);
        float *first = memset(lm_image_row(sum, top), 0, sizeof(float) * length * (end - top));
        for (int lamp = 0; lamp < count; lamp++)
            kernels->add(&images[lamp], top, end, weights + 3 * lamp, first);
        for (int i = 0; i < length * (end - top); i++)
            finite = finite && isfinite(first[i]);
    }
    return finite ? LM_OK
                  : LM_FAIL(err, LM_BAD_DATA,
                            "the lamps' images hold NaN or infinite values; replace those");
}

#include "core/image.h"

#include <inttypes.h>
#include <string.h>

lm_status lm_image_check_size(int64_t width, int64_t height, lm_error *err) {
    if (width < 1 || height < 1 || width > LM_IMAGE_MAX_SIDE || height > LM_IMAGE_MAX_SIDE ||
        width * height > LM_IMAGE_MAX_PIXELS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "an image of %" PRId64 "x%" PRId64 " is outside the limits of 1 to %d pixels"
                       " a side and %" PRId64 " in all",
                       width, height, LM_IMAGE_MAX_SIDE, LM_IMAGE_MAX_PIXELS);
    return LM_OK;
}

lm_status lm_image_create(lm_image *image, int64_t width, int64_t height, int channels,
                          lm_error *err) {
    *image = (lm_image){0};
    LM_TRY(lm_image_check_size(width, height, err));
    float *pixels = lm_alloc((size_t)(width * height), (size_t)channels * sizeof(float));
    if (!pixels)
        return LM_FAIL_MEMORY(err);
    *image = (lm_image){(int)width, (int)height, channels, pixels};
    return LM_OK;
}

lm_status lm_image_copy(const lm_image *image, lm_image *copy, lm_error *err) {
    LM_TRY(lm_image_create(copy, image->width, image->height, image->channels, err));
    memcpy(copy->pixels, image->pixels, lm_image_values(image) * sizeof(float));
    return LM_OK;
}

void lm_image_free(lm_image *image) {
    free(image->pixels);
    *image = (lm_image){0};
}

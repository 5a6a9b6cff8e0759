#include "formats/matte.h"

#include <float.h>

#include "core/geometry.h"

bool lm_picture_uses_alpha(const lm_picture *picture) {
    const lm_image *image = &picture->image;
    for (size_t i = 1; image->channels % 2 == 0 && i <= lm_image_area(image); i++)
        if (image->pixels[i * image->channels - 1] < 1)
            return true;
    return false;
}

static lm_status choose_channel(lm_picture *picture, lm_image *alpha, lm_error *err) {
    const lm_image *image = &picture->image;
    if (image->channels == 1) {
        *alpha = lm_image_take(&picture->image);
        return LM_OK;
    }
    LM_TRY(lm_image_create(alpha, image->width, image->height, 1, err));
    int first = lm_picture_uses_alpha(picture) ? image->channels - 1 : 0;
    int last = first || image->channels < 3 ? first : 2;
    for (size_t i = 0; i < lm_image_area(image); i++) {
        float value = 0;
        for (int c = first; c <= last; c++)
            value = LM_MAX(image->pixels[i * image->channels + c], value);
        alpha->pixels[i] = value;
    }
    return LM_OK;
}

lm_status lm_picture_take_matte(lm_picture *picture, lm_image *alpha, lm_error *err) {
    LM_TRY(choose_channel(picture, alpha, err));
    float most = 0, *values = alpha->pixels;
    size_t area = lm_image_area(alpha);
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < area; i++) {
        float value = ((values[i] > 0) & (values[i] <= FLT_MAX)) ? values[i] : 0;
        values[i] = value = value < 1 ? value : 1;
        most = most > value ? most : value;
    }
    /* A mask of labels has the codes 0 and 1. */
    if (picture->bits && most < 1.5f / ldexpf(1, picture->bits))
        for (size_t i = 0; i < area; i++)
            values[i] = values[i] > 0 ? 1 : 0;
    return LM_OK;
}

lm_status lm_matte_read(const char *path, int threads, lm_image *alpha, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(
        lm_picture_read(path, &(lm_read_options){.data = true, .threads = threads}, &picture, err));
    return lm_picture_take_matte(&picture, alpha, err);
}

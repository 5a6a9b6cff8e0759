#include "core/smooth.h"

#include "core/geometry.h"
#include "core/resize.h"

/* `room` has 2 x `reach` + 1 floats for each of `size` taps. */
static void fill_taps(int size, double sigma, int reach, float *room, lm_taps *taps) {
    for (int i = 0; i < size; i++, room += 2 * reach + 1) {
        int first = LM_MAX(i - reach, 0), count = LM_MIN(i + reach + 1, size) - first;
        taps[i] = (lm_taps){first, count, room};
        if (i > reach && count == 2 * reach + 1) {
            taps[i].weights = taps[i - 1].weights;
            continue;
        }
        float sum = 0;
        for (int k = 0; k < count; k++)
            sum += room[k] = (float)exp(-pow((first + k - i) / sigma, 2) / 2);
        for (int k = 0; k < count; k++)
            room[k] /= sum;
    }
}

lm_status lm_smooth(lm_image *image, double sigma, lm_error *err) {
    int reach = (int)ceil(2.5 * sigma), longest = LM_MAX(image->width, image->height);
    LM_AUTO_FREE float *room = lm_alloc(longest, (2 * (size_t)reach + 1) * sizeof *room);
    LM_AUTO_FREE lm_taps *taps = lm_alloc(longest, sizeof *taps);
    if (!room || !taps)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_image) half = {0};
    LM_TRY(lm_image_create(&half, image->width, image->height, image->channels, err));
    const lm_row_kernels *rows = lm_row_kernels_get();
    ptrdiff_t length = (ptrdiff_t)image->width * image->channels;
    fill_taps(image->height, sigma, reach, room, taps);
    for (int y = 0; y < image->height; y++)
        rows->blend(image->pixels, length, taps[y], length, lm_image_row(&half, y));
    fill_taps(image->width, sigma, reach, room, taps);
    for (int y = 0; y < image->height; y++)
        rows->across(lm_image_row(&half, y), image->channels, taps, image->width,
                     lm_image_row(image, y));
    return LM_OK;
}

/* Pixels are trusted `boost` times as far as their weight says. */
static lm_status fill(lm_image *image, float boost, lm_error *err) {
    int last = image->channels - 1;
    if (lm_image_area(image) == 1) {
        for (int c = 0; c <= last && image->pixels[last] > 0; c++)
            image->pixels[c] /= image->pixels[last];
        return LM_OK;
    }
    LM_AUTO(lm_image) small = {0};
    LM_AUTO(lm_image) around = {0};
    LM_TRY(
        lm_resize(image, (lm_size){(image->width + 1) / 2, (image->height + 1) / 2}, &small, err));
    LM_TRY(fill(&small, 2, err));
    LM_TRY(lm_resize(&small, (lm_size){image->width, image->height}, &around, err));
    for (size_t i = 0; i < lm_image_values(image); i += last + 1) {
        float *pixel = image->pixels + i, scale = 1 / LM_MAX(pixel[last], 1 / boost);
        float lack = 1 - pixel[last] * scale;
        for (int c = 0; c <= last; c++)
            pixel[c] = pixel[c] * scale + LM_MAX(lack, 0) * around.pixels[i + c];
    }
    return LM_OK;
}

lm_status lm_smooth_fill(lm_image *image, lm_error *err) {
    return fill(image, 1, err);
}

#include "formats/conversion.h"

#include "core/resize.h"
#include "formats/codec.h"

void lm_picture_premultiply(lm_picture *picture, bool premultiplied) {
    const lm_image *image = &picture->image;
    if (image->channels % 2 || picture->premultiplied == premultiplied)
        return;
    picture->premultiplied = premultiplied;
    float *end = image->pixels + lm_image_values(image);
    for (float *pixel = image->pixels; pixel < end; pixel += image->channels) {
        float alpha = pixel[image->channels - 1];
        for (int c = 0; c < image->channels - 1; c++)
            pixel[c] = premultiplied ? pixel[c] * alpha : alpha > 0 ? pixel[c] / alpha : pixel[c];
    }
}

/* The mean of the finite values in the pixel's 3x3 neighbourhood, or 0. */
static float finite_mean(const lm_image *image, int x, int y, int channel) {
    double sum = 0;
    int count = 0;
    for (int row = LM_MAX(y - 1, 0); row <= LM_MIN(y + 1, image->height - 1); row++)
        for (int column = LM_MAX(x - 1, 0); column <= LM_MIN(x + 1, image->width - 1); column++) {
            float value = lm_image_at(image, column, row)[channel];
            sum += isfinite(value) ? value : 0;
            count += isfinite(value) != 0;
        }
    return count ? (float)(sum / count) : 0;
}

/* The repair of any image that is not a lat-long map of light. */
static void patch(const lm_image *image, bool light, lm_repairs *repairs) {
    const lm_repair_kernels *kernels = lm_repair_kernels_get();
    const size_t area = lm_image_area(image), step = (size_t)image->channels;
    for (size_t i = 0;
         (i += kernels->count_sound(image->pixels + i * step, (area - i) * step) / step) < area;
         i++) {
        bool nan = false, infinite = false, negative = false;
        for (int c = 0; c < image->channels; c++) {
            float *value = image->pixels + i * step + c;
            nan |= isnan(*value);
            infinite |= isinf(*value) != 0;
            negative |= light && isfinite(*value) && *value < 0;
            if (!isfinite(*value))
                *value = finite_mean(image, (int)(i % image->width), (int)(i / image->width), c);
            *value = light ? LM_MAX(*value, 0) : *value;
        }
        repairs->nan += nan;
        repairs->infinite += infinite;
        repairs->negative += negative;
    }
}

static lm_status repair_map(lm_image *map, lm_repairs *repairs, lm_error *err) {
    LM_AUTO_FREE uint8_t *valid = NULL;
    if (map->channels == 3)
        return lm_repair(map, &valid, repairs, err);
    LM_AUTO(lm_image) rgb = {0};
    LM_TRY(lm_codec_colour(map, 3, &rgb, err));
    LM_TRY(lm_repair(&rgb, &valid, repairs, err));
    for (size_t i = 0; i < lm_image_area(map); i++)
        for (int c = 0; c < lm_colour_channels(map->channels); c++)
            map->pixels[i * map->channels + c] = rgb.pixels[3 * i + c];
    patch(map, true, repairs); /* for alpha */
    return LM_OK;
}

static bool is_two_to_one(lm_size size) {
    return abs(size.width - 2 * size.height) <= 1;
}

static lm_status find_layout(const lm_picture *picture, const lm_layout *named, lm_layout *layout,
                             lm_error *err) {
    lm_size size = {picture->image.width, picture->image.height};
    /* An EXR that declared itself a cube map is a lat-long map by now. */
    if (named && !picture->environment)
        *layout = *named;
    else if (is_two_to_one(size))
        *layout = LM_LAYOUT_LATLONG;
    else
        return LM_FAIL(err, LM_BAD_DATA,
                       "it is %dx%d, not a 2:1 lat-long panorama; name its layout with --from",
                       size.width, size.height);
    return lm_layout_check_size(*layout, size, err);
}

lm_status lm_picture_reshape(lm_picture *picture, const lm_reshaping *how, lm_repairs *repairs,
                             lm_error *err) {
    lm_image *image = &picture->image;
    lm_size own = {image->width, image->height}, size = how->size;
    *repairs = (lm_repairs){0};
    if (!how->from && !how->to && !size.width)
        return LM_OK;
    bool panorama = how->from || how->to || (is_two_to_one(own) && !picture->bits);
    lm_layout from = LM_LAYOUT_LATLONG, to = how->to ? *how->to : LM_LAYOUT_LATLONG;
    if (panorama)
        LM_TRY(find_layout(picture, how->from, &from, err));
    if (!size.width)
        size = from == to ? own : lm_layout_matching_size(from, own, to);

    if (panorama && from == LM_LAYOUT_LATLONG && !how->data)
        LM_TRY(repair_map(image, repairs, err));
    else
        patch(image, panorama && !how->data, repairs);
    if (from == to && size.width == own.width && size.height == own.height)
        return LM_OK;
    /* Else the colour of transparent pixels would bleed into their neighbours. */
    if (!how->data)
        lm_picture_premultiply(picture, true);
    if (panorama)
        return lm_layout_convert(image, from, to, size, how->threads, image, err);
    LM_AUTO(lm_image) source = lm_image_take(image);
    return lm_resize(&source, size, image, err);
}

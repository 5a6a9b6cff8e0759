#include "formats/arrays.h"

#include "core/resize.h"

static lm_status check_shape(const lm_array *map, lm_error *err) {
    if (abs(map->width - 2 * map->height) > 1)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the panorama is %dx%d, not a 2:1 lat-long map; convert it to one first",
                       map->width, map->height);
    return LM_OK;
}

static lm_status copy_faults_and_all(lm_array array, lm_picture *picture, lm_error *err) {
    array.light = false;
    picture->premultiplied = true;
    return lm_array_copy(&array, &picture->image, err);
}

static lm_status mended_copy(const lm_array *array, lm_layout layout, lm_picture *picture,
                             lm_error *err) {
    LM_TRY(copy_faults_and_all(*array, picture, err));
    lm_reshaping unchanged = {&layout, &layout, .data = !array->light};
    return lm_picture_reshape(picture, &unchanged, &(lm_repairs){0}, err);
}

lm_status lm_array_crop(const lm_array *panorama, const lm_framing *framing, lm_image *view,
                        lm_error *err) {
    LM_TRY(check_shape(panorama, err));
    if (!lm_repair_hole_may_reach(panorama, lm_crop_lowest_row(panorama, framing))) {
        LM_TRY(lm_crop(panorama, framing, view, err));
        if (!panorama->light || !lm_repair_shows_faults(view))
            return LM_OK;
        lm_image_free(view);
    }
    LM_AUTO(lm_picture) mended = {0};
    LM_TRY(mended_copy(panorama, LM_LAYOUT_LATLONG, &mended, err));
    lm_array sound = lm_array_of(&mended.image);
    return lm_crop(&sound, framing, view, err);
}

lm_status lm_array_convert(const lm_array *image, lm_layout from, lm_layout to, lm_size size,
                           int threads, lm_image *out, lm_error *err) {
    lm_size own = {image->width, image->height};
    if (!size.width) {
        /* Its size would follow from the height of what may well be a cube. */
        LM_TRY(from == LM_LAYOUT_LATLONG ? check_shape(image, err) : LM_OK);
        size = from == to ? own : lm_layout_matching_size(from, own, to);
    }
    bool unchanged = from == to && size.width == own.width && size.height == own.height;
    bool holed = from == LM_LAYOUT_LATLONG && lm_repair_hole_may_reach(image, own.height - 1);
    if (!unchanged && !holed) {
        LM_TRY(lm_layout_convert_array(image, from, to, size, threads, out, err));
        if (!lm_repair_shows_faults(out))
            return LM_OK;
        lm_image_free(out);
    }
    LM_AUTO(lm_picture) mended = {0};
    LM_TRY(mended_copy(image, from, &mended, err));
    *out = lm_image_take(&mended.image);
    return unchanged ? LM_OK : lm_layout_convert(out, from, to, size, threads, out, err);
}

lm_status lm_array_panorama(const lm_array *image, lm_size box, int threads, lm_panorama *panorama,
                            lm_error *err) {
    LM_TRY(check_shape(image, err));
    if (image->channels != 3)
        return LM_FAIL(err, LM_BAD_USAGE, "a panorama has 3 channels, not %d", image->channels);
    LM_AUTO(lm_picture) picture = {0};
    if (box.width && image->width > box.width &&
        !lm_repair_hole_may_reach(image, image->height - 1)) {
        LM_TRY(lm_resize_array(image, box, true, threads, &picture.image, err));
        if (lm_repair_shows_faults(&picture.image))
            lm_image_free(&picture.image);
    }
    if (!picture.image.pixels)
        LM_TRY(copy_faults_and_all(*image, &picture, err));
    lm_status status = lm_panorama_adopt(&picture, (lm_panorama_options){0}, panorama, err);
    if (status)
        lm_error_prefix(err, "the panorama");
    return status;
}

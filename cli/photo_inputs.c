#include "cli/photo_inputs.h"

lm_status lm_photo_inputs_read(lm_photo_inputs *inputs, const lm_depth_options *depth,
                               lm_transfer transfer, int threads, lm_error *err) {
    lm_read_options reading = {transfer, .rgb = true, .threads = threads};
    LM_TRY(lm_picture_read(inputs->path, &reading, &inputs->photo, err));
    const lm_image *photo = &inputs->photo.image, *albedo = &inputs->albedo.image;
    LM_TRY(lm_depth_options_read(depth, inputs->path, photo, threads, &inputs->depth, err));
    if (!inputs->albedo_path)
        return LM_OK;
    LM_TRY(lm_picture_read(inputs->albedo_path, &reading, &inputs->albedo, err));
    if (albedo->width != photo->width || albedo->height != photo->height)
        return LM_FAIL(err, LM_BAD_DATA, "%s has %dx%d pixels, but %s has %dx%d; make them alike",
                       inputs->albedo_path, albedo->width, albedo->height, inputs->path,
                       photo->width, photo->height);
    return LM_OK;
}

void lm_photo_inputs_free(lm_photo_inputs *inputs) {
    lm_picture_free(&inputs->photo);
    lm_picture_free(&inputs->albedo);
    lm_depth_free(&inputs->depth);
}

#include "relight/folder_pictures.h"

#include <float.h>

#include "core/text.h"
#include "formats/matte.h"
#include "matting/ratio.h"

static lm_status read_sized(const lm_camera_pictures *pictures, const char *path,
                            lm_read_options options, lm_picture *picture, lm_error *err) {
    options.transfer = pictures->transfer;
    LM_TRY(lm_picture_read(path, &options, picture, err));
    const lm_image *image = &picture->image;
    if (image->width != pictures->size.width || image->height != pictures->size.height)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s is %dx%d, but %s is %dx%d; give all of a camera's "
                       "pictures one size",
                       path, image->width, image->height, pictures->camera->lamps[0].image,
                       pictures->size.width, pictures->size.height);
    return LM_OK;
}

static lm_status read_rgb(const lm_camera_pictures *pictures, const char *path, lm_image *image,
                          lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(read_sized(pictures, path, (lm_read_options){.rgb = true}, &picture, err));
    lm_image_free(image);
    *image = lm_image_take(&picture.image);
    return LM_OK;
}

/* Colour times the picture's own alpha. */
static lm_status read_cut_out(const lm_camera_pictures *pictures, const char *path, lm_image *image,
                              lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(read_sized(pictures, path, (lm_read_options){0}, &picture, err));
    LM_TRY(lm_image_create(image, picture.image.width, picture.image.height, 3, err));
    int channels = picture.image.channels;
    bool straight = channels % 2 == 0 && !picture.premultiplied;
    for (size_t i = 0; i < lm_image_area(image); i++) {
        const float *stored = picture.image.pixels + i * channels;
        for (int c = 0; c < 3; c++)
            image->pixels[3 * i + c] =
                stored[channels < 3 ? 0 : c] * (straight ? stored[channels - 1] : 1);
    }
    return LM_OK;
}

static float usable(float value) {
    return ((value > 0) & (value <= FLT_MAX)) ? value : 0;
}

lm_status lm_camera_read_light(const lm_camera_pictures *pictures, const char *path,
                               const double intensity[3], lm_image *image, lm_error *err) {
    LM_TRY((pictures->cut_out ? read_cut_out : read_rgb)(pictures, path, image, err));
    float *values = image->pixels;
    size_t count = lm_image_values(image);
    if (pictures->dark.pixels)
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            values[i] -= pictures->dark.pixels[i];
    for (int c = 0; intensity && c < 3; c++) {
        float gain = (float)(1 / intensity[c]);
        for (size_t i = c; gain != 1 && i < count; i += 3)
            values[i] *= gain;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = usable(values[i]);
    return LM_OK;
}

static lm_status ratio_matte(const lm_camera_pictures *pictures, int threads, lm_image *alpha,
                             lm_error *err) {
    const char *const *paths = pictures->camera->pictures;
    if (!paths[LM_ROLE_PLATE])
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has no clean plate to be divided by; add plate.*, or a "
                       "finished matte as alpha.*",
                       paths[LM_ROLE_SILHOUETTE]);
    LM_AUTO(lm_image) silhouette = {0};
    LM_AUTO(lm_image) plate = {0};
    LM_TRY(read_rgb(pictures, paths[LM_ROLE_SILHOUETTE], &silhouette, err));
    LM_TRY(read_rgb(pictures, paths[LM_ROLE_PLATE], &plate, err));
    lm_ratio_options options = {.dark = pictures->dark.pixels ? &pictures->dark : NULL,
                                .threads = threads};
    lm_status status = lm_matte_ratio(&silhouette, &plate, &options, alpha, NULL, err);
    if (status != LM_OK)
        lm_error_prefix(err, "%s", paths[LM_ROLE_SILHOUETTE]);
    return status;
}

/* From the finest source that there is, unless the first lamp's image gave one. */
static lm_status find_matte(const lm_camera_pictures *pictures, int threads, lm_image *alpha,
                            lm_error *err) {
    const char *const *paths = pictures->camera->pictures;
    const char *path = paths[LM_ROLE_ALPHA] ? paths[LM_ROLE_ALPHA] : paths[LM_ROLE_MASK];
    if (!paths[LM_ROLE_ALPHA] && (alpha->pixels || paths[LM_ROLE_SILHOUETTE]))
        return alpha->pixels ? LM_OK : ratio_matte(pictures, threads, alpha, err);
    if (!path)
        return LM_OK;
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(read_sized(pictures, path, (lm_read_options){.data = true}, &picture, err));
    lm_image_free(alpha);
    return lm_picture_take_matte(&picture, alpha, err);
}

static lm_status check_matte(const lm_camera_files *camera, lm_image *alpha, lm_error *err) {
    float least = 1, most = 0;
    for (size_t i = 0; i < lm_image_area(alpha); i++)
        least = LM_MIN(least, alpha->pixels[i]), most = LM_MAX(most, alpha->pixels[i]);
    if (alpha->pixels && most == 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: the matte is black all over; make it white on the subject",
                       camera->folder);
    if (least == 1)
        lm_image_free(alpha);
    return LM_OK;
}

static lm_status read_first(lm_camera_pictures *pictures, int threads, lm_image *alpha,
                            lm_error *err) {
    const lm_camera_files *camera = pictures->camera;
    LM_AUTO(lm_picture) first = {0};
    LM_TRY(lm_picture_read(camera->lamps[0].image,
                           &(lm_read_options){.data = true, .threads = threads}, &first, err));
    pictures->size = (lm_size){first.image.width, first.image.height};
    bool diligent = first.bits == 16 && camera->tables.names &&
                    lm_text_ends_with(camera->tables.table, "/light_directions.txt");
    pictures->transfer = camera->settings.transfer;
    if (diligent && pictures->transfer == LM_TRANSFER_AUTO)
        pictures->transfer = LM_TRANSFER_LINEAR;
    pictures->cut_out = lm_picture_uses_alpha(&first);
    return pictures->cut_out ? lm_picture_take_matte(&first, alpha, err) : LM_OK;
}

lm_status lm_camera_pictures_open(const lm_camera_files *camera, int threads,
                                  lm_camera_pictures *pictures, lm_image *alpha, lm_error *err) {
    pictures->camera = camera;
    LM_TRY(read_first(pictures, threads, alpha, err));
    if (camera->pictures[LM_ROLE_DARK])
        LM_TRY(read_rgb(pictures, camera->pictures[LM_ROLE_DARK], &pictures->dark, err));
    LM_TRY(find_matte(pictures, threads, alpha, err));
    return check_matte(camera, alpha, err);
}

void lm_camera_pictures_free(lm_camera_pictures *pictures) {
    lm_image_free(&pictures->dark);
}

static lm_status read_normals(const lm_camera_pictures *pictures, const char *path,
                              lm_image *normals, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(read_sized(pictures, path, (lm_read_options){.data = true, .rgb = true}, &picture, err));
    lm_image_free(normals);
    *normals = lm_image_take(&picture.image);
    /* Integer codes hold (n + 1) / 2. */
    float middle = picture.bits ? 0.5f : 0;
    for (size_t i = 0; i < lm_image_area(normals); i++) {
        float *n = normals->pixels + 3 * i;
        lm_vec3 v = {n[0] - middle, n[1] - middle, n[2] - middle};
        v = isnormal(lm_vec3_length(v)) ? lm_vec3_unit(v) : (lm_vec3){0, 0, 1};
        n[0] = (float)v.x, n[1] = (float)v.y, n[2] = (float)v.z;
    }
    return LM_OK;
}

lm_status lm_camera_read_surface(const lm_camera_pictures *pictures, lm_view *view, lm_error *err) {
    const char *const *paths = pictures->camera->pictures;
    if (paths[LM_ROLE_ALBEDO])
        LM_TRY(read_rgb(pictures, paths[LM_ROLE_ALBEDO], &view->albedo, err));
    for (size_t i = 0; i < lm_image_values(&view->albedo); i++)
        view->albedo.pixels[i] = usable(view->albedo.pixels[i]);
    return paths[LM_ROLE_NORMALS]
               ? read_normals(pictures, paths[LM_ROLE_NORMALS], &view->normals, err)
               : LM_OK;
}

#include "relight/folder_plates.h"

#include "core/letters.h"
#include "relight/folder_pictures.h"

/* The picture of the lit subject that is named as such, and is no lamp's. */
static const char *named_image(const lm_listing *listing) {
    for (int i = 0; i < listing->count; i++) {
        const char *name = lm_path_name(listing->paths[i]);
        if (lm_name_role(name) == LM_ROLE_LAMP && lm_name_number(name) < 0 &&
            lm_name_has_word(name, "image|photo|lit"))
            return listing->paths[i];
    }
    return NULL;
}

/* The declared reference, or else the middle frame, from which the subject drifts least. */
static const char *tracking_image(const lm_camera_files *files) {
    const char *wanted = files->settings.reference;
    for (int i = 0; wanted && i < files->tracking_count; i++)
        if (lm_case_order(lm_path_name(files->tracking[i].image), lm_path_name(wanted)) == 0)
            return files->tracking[i].image;
    return files->tracking_count ? files->tracking[files->tracking_count / 2].image : NULL;
}

static lm_plate_camera capture_camera(const lm_camera_files *files) {
    const char *const *pictures = files->pictures;
    lm_plate_camera camera = {files->folder, files->name, pictures[LM_ROLE_ALPHA], .files = files};
    if (!pictures[LM_ROLE_PLATE])
        return camera;
    camera.image = named_image(&files->listing);
    camera.backlit = !camera.image && pictures[LM_ROLE_SILHOUETTE];
    if (!camera.image)
        camera.image = camera.backlit ? pictures[LM_ROLE_SILHOUETTE] : tracking_image(files);
    if (camera.image || !files->lamps[0].plate)
        camera.plate = pictures[LM_ROLE_PLATE];
    return camera;
}

/* Adds the folder at `path` if it holds a plate, or is named as a camera. */
static lm_status add_plain_camera(lm_plate_folder *folder, const char *path, lm_error *err) {
    LM_AUTO(lm_listing) own = {0};
    LM_TRY(lm_listing_add(&own, path, 0, err));
    lm_plate_camera camera = {path, lm_path_name(path)};
    int plates = 0, images = 0;
    for (int i = 0; i < own.count; i++) {
        const lm_role role = lm_name_role(lm_path_name(own.paths[i]));
        if (role == LM_ROLE_PLATE || role == LM_ROLE_LAMP_PLATE)
            plates++, camera.plate = own.paths[i];
        else if (role == LM_ROLE_LAMP || role == LM_ROLE_TRACKING)
            images++, camera.image = own.paths[i];
        else if (role == LM_ROLE_ALPHA)
            camera.matte = own.paths[i];
    }
    if (!plates && !(images && lm_name_has_word(camera.name, LM_CAMERA_WORDS)))
        return LM_OK;
    if (images > 1)
        camera.image = named_image(&own);
    if (plates > 1 || !camera.image)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has %d plates and %d other pictures; keep one plate.*, and call the "
                       "subject's picture image.*",
                       path, plates, images);
    if (folder->count == LM_MAX_VIEWS)
        return LM_FAIL(err, LM_BAD_DATA, "%s: more than %d cameras; use fewer", path, LM_MAX_VIEWS);
    folder->own[folder->count] = own;
    own = (lm_listing){0};
    folder->cameras[folder->count++] = camera;
    return LM_OK;
}

lm_status lm_plate_folder_open(const char *path, lm_transfer transfer, lm_plate_folder *folder,
                               lm_error *err) {
    folder->transfer = transfer;
    if (lm_is_capture_folder(path)) {
        LM_TRY(lm_capture_folder_open(path, &(lm_folder_options){.transfer = transfer},
                                      &folder->capture, err));
        for (; folder->count < folder->capture.view_count; folder->count++)
            folder->cameras[folder->count] =
                capture_camera(&folder->capture.files->cameras[folder->count]);
        return LM_OK;
    }
    LM_TRY(lm_listing_add(&folder->top, path, 0, err));
    for (int i = 0; i < folder->top.count; i++)
        if (lm_path_is_folder(folder->top.paths[i]))
            LM_TRY(add_plain_camera(folder, folder->top.paths[i], err));
    if (folder->count)
        return LM_OK;
    LM_TRY(add_plain_camera(folder, path, err));
    folder->cameras[0].name = "";
    if (!folder->count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has no plate; give each camera a folder with image.* and plate.*", path);
    return LM_OK;
}

void lm_plate_folder_free(lm_plate_folder *folder) {
    lm_capture_folder_free(&folder->capture);
    lm_listing_free(&folder->top);
    for (int i = 0; i < folder->count; i++)
        lm_listing_free(&folder->own[i]);
}

lm_status lm_plate_camera_check(const lm_plate_camera *camera, lm_error *err) {
    if (camera->plate || (camera->files && camera->files->lamps[0].plate))
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s has no clean plate; add the empty stage as plate.*, or as one picture for "
                   "each lamp in plates/",
                   camera->folder);
}

/* As if every lamp were on at once. */
static lm_status add_lamps(const lm_camera_pictures *pictures, bool plates, lm_frame *sum,
                           lm_error *err) {
    const lm_camera_files *files = pictures->camera;
    *sum = (lm_frame){plates ? "its lamps' plates" : "the sum of its lamps", pictures->size};
    for (const lm_shot *lamp = files->lamps; lamp < files->lamps + files->lamp_count; lamp++) {
        LM_AUTO(lm_image) light = {0};
        LM_TRY(
            lm_camera_read_light(pictures, plates ? lamp->plate : lamp->image, NULL, &light, err));
        if (!sum->image.pixels)
            sum->image = lm_image_take(&light);
#pragma omp simd
        for (size_t i = 0; i < lm_image_values(&light); i++)
            sum->image.pixels[i] += light.pixels[i];
    }
    return LM_OK;
}

static lm_status matte_camera(const lm_plate_camera *camera, lm_transfer transfer, int threads,
                              lm_plate_matte *matte, lm_error *err) {
    LM_AUTO(lm_frame) image = {0}, plate = {0};
    if (camera->files) {
        /* With its other mattes hidden, a camera's reader makes the ratio matte, or none. */
        lm_camera_files files = *camera->files;
        files.pictures[LM_ROLE_ALPHA] = files.pictures[LM_ROLE_MASK] = NULL;
        files.pictures[LM_ROLE_SILHOUETTE] = camera->backlit ? camera->image : NULL;
        LM_AUTO(lm_camera_pictures) pictures = {0};
        LM_TRY(lm_camera_pictures_open(&files, threads, &pictures, &matte->alpha, err));
        if (camera->backlit)
            return matte->alpha.pixels ? LM_OK
                                       : LM_FAIL(err, LM_BAD_DATA,
                                                 "%s shows no backlight; check it", camera->image);
        lm_image_free(&matte->alpha);
        transfer = pictures.transfer;
        LM_TRY(camera->image ? LM_OK : add_lamps(&pictures, false, &image, err));
        LM_TRY(camera->plate ? LM_OK : add_lamps(&pictures, true, &plate, err));
    }
    LM_TRY(camera->image ? lm_frame_open(camera->image, transfer, threads, &image, err) : LM_OK);
    LM_TRY(camera->plate ? lm_frame_open(camera->plate, transfer, threads, &plate, err) : LM_OK);
    const lm_status status = lm_matte_plate(&image, &plate, false, threads, matte, err);
    if (status != LM_OK && !camera->image)
        lm_error_prefix(err, "%s", camera->folder);
    return status;
}

lm_status lm_plate_folder_matte(const lm_plate_folder *folder, int index, int threads,
                                lm_plate_matte *matte, lm_error *err) {
    LM_TRY(lm_plate_camera_check(&folder->cameras[index], err));
    return matte_camera(&folder->cameras[index], folder->transfer, threads, matte, err);
}

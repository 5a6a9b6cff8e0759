#include "relight/face/fit_file.h"

#include <string.h>

#include "formats/exif.h"
#include "relight/face/builtin.h"
#include "relight/face/dress.h"

void lm_fitted_free(lm_fitted *fitted) {
    lm_face_source_free(&fitted->source);
    lm_picture_free(&fitted->photo);
    free(fitted->model_path);
    free(fitted->photo_path);
}

lm_status lm_fitted_start(lm_fitted *f, const char *photo, const char *model, lm_transfer transfer,
                          lm_error *err) {
    bool builtin = !model || !strcmp(model, LM_FACE_BUILTIN);
    f->transfer = transfer;
    if (!(f->photo_path = strdup(photo)) || (!builtin && !(f->model_path = strdup(model))))
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_bytes) file = {0};
    LM_TRY(lm_file_read(photo, LM_PICTURE_MAX_BYTES, &file, err));
    f->photo_hash = lm_hash_bytes(file.data, file.size);
    LM_TRY(
        lm_picture_decode(&file, photo, &(lm_read_options){transfer, .rgb = true}, &f->photo, err));
    double focal = lm_exif_of(&file).focal_35mm;
    if (focal > 0) {
        lm_size size = {f->photo.image.width, f->photo.image.height};
        lm_camera camera = lm_camera_pinhole(size, lm_camera_fov_35mm(focal), LM_DIAGONAL);
        f->lens = 2 * atan(fmax(camera.cx, camera.cy) / camera.fx);
    }
    LM_TRY(lm_face_source_open(f->model_path, &f->source, err));
    return lm_dress_model(&f->source, err);
}

/* A file in or below the fit's folder is named from there, so that the folder can move. A name that
 * is not UTF-8 is left out. */
static json_t *reference(const char *fit_path, const char *path, lm_hash hash) {
    LM_AUTO_FREE char *given = lm_path_folder(fit_path);
    LM_AUTO_FREE char *folder = given ? realpath(given, NULL) : NULL;
    LM_AUTO_FREE char *whole = path ? realpath(path, NULL) : NULL;
    const char *name = whole;
    if (whole && folder && !strncmp(whole, folder, strlen(folder)) && whole[strlen(folder)] == '/')
        name += strlen(folder) + 1;
    return json_pack("{so? ss}", "path", json_string(name), "hash", lm_hash_format(hash).text);
}

lm_status lm_fitted_write(const lm_fitted *f, const char *path, lm_error *err) {
    json_auto_t *root =
        json_pack("{so so si}", "photo", reference(path, f->photo_path, f->photo_hash), "model",
                  reference(path, f->model_path, f->source.hash), "transfer", (int)f->transfer);
    if (json_object_update_new(root, lm_face_fit_json(&f->fit, &f->source.model)) != 0)
        return LM_FAIL_MEMORY(err);
    return lm_json_write(path, root, err);
}

/* Where `key` lies, to free(); NULL if the fit does not say. */
static lm_status locate(const char *path, json_t *root, const char *key, const char *given,
                        char **place, lm_error *err) {
    const char *name = json_string_value(json_object_get(json_object_get(root, key), "path"));
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (!given && !name)
        return LM_OK;
    *place = given          ? lm_format("%s", given)
             : *name == '/' ? lm_format("%s", name)
             : folder       ? lm_format("%s/%s", folder, name)
                            : NULL;
    if (!*place)
        return LM_FAIL_MEMORY(err);
    if (!given && !lm_path_exists(*place))
        return LM_FAIL(err, LM_BAD_DATA, "%s: its %s is not at %s; say where with --%s", path, key,
                       *place, key);
    return LM_OK;
}

static lm_status check_hash(const char *path, json_t *root, const char *key, const char *place,
                            lm_hash hash, lm_error *err) {
    const char *text = json_string_value(json_object_get(json_object_get(root, key), "hash"));
    if (text && !strcmp(text, lm_hash_format(hash).text))
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s was made with another %s than %s; name that one with --%s, or fit again",
                   path, key, place ? place : "the built-in one", key);
}

lm_status lm_fitted_read(const char *path, const char *photo, const char *model, lm_fitted *f,
                         lm_error *err) {
    if (lm_picture_is_named(path))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s is a picture; give the file that 'lightmill face fit' makes of it",
                       path);
    json_auto_t *root = NULL;
    LM_TRY(lm_json_read(path, &root, err));
    LM_AUTO_FREE char *photo_place = NULL;
    LM_AUTO_FREE char *model_place = NULL;
    LM_TRY(locate(path, root, "photo", photo, &photo_place, err));
    LM_TRY(locate(path, root, "model", model, &model_place, err));
    if (!photo_place)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s names no photograph; give a file from 'lightmill face fit', or --photo",
                       path);
    json_int_t transfer = json_integer_value(json_object_get(root, "transfer"));
    LM_TRY(lm_fitted_start(f, photo_place, model_place,
                           (lm_transfer)LM_CLAMP(transfer, 0, LM_TRANSFER_LINEAR), err));
    LM_TRY(check_hash(path, root, "photo", photo_place, f->photo_hash, err));
    LM_TRY(check_hash(path, root, "model", model_place, f->source.hash, err));
    lm_size size = {f->photo.image.width, f->photo.image.height};
    lm_status status = lm_face_fit_parse(root, &f->source.model, size, &f->fit, err);
    if (status != LM_OK)
        lm_error_prefix(err, "%s", path);
    return status;
}

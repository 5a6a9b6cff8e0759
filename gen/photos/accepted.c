#include "gen/photos/accepted.h"

#include <string.h>

#include "core/geometry.h"
#include "core/resize.h"
#include "formats/matte.h"
#include "matting/ensemble_folder.h"

#define IMAGES "images/"

/* The length of the ensemble's folder in the name of one of its photographs, with its slash; or -1.
 */
static int folder_length(const char *file) {
    for (const char *at = file; (at = strstr(at, IMAGES)); at++) {
        LM_AUTO_FREE char *folder = lm_format("%.*s.", (int)(at - file), file);
        if ((at == file || at[-1] == '/') && folder && lm_pseudo_labels_are_in(folder))
            return (int)(at - file);
    }
    return -1;
}

/* Relative to the folder. */
static char *matte_named(const char *name) {
    const char *dot = strrchr(lm_path_name(name), '.');
    return lm_format("mattes/%.*s.png", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

static char *matte_of(const char *file) {
    /* Without its folder, the name only serves the message that it has gone. */
    int length = folder_length(file);
    LM_AUTO_FREE char *matte =
        matte_named(length < 0 ? lm_path_name(file) : file + length + strlen(IMAGES));
    return matte ? lm_format("%.*s%s", LM_MAX(length, 0), file, matte) : NULL;
}

/* With `only`, just the photograph of that name. */
static lm_status add_accepted(const char *folder, const char *only, lm_inputs *inputs,
                              lm_error *err) {
    LM_AUTO(lm_pseudo_labels) labels = {0};
    LM_TRY(lm_pseudo_labels_read(folder, &labels, err));
    size_t before = inputs->count;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (const lm_pseudo_label *label = labels.items; label < labels.items + labels.count;
         label++) {
        if (label->decision != LM_ACCEPTED || (only && strcmp(only, label->name) != 0))
            continue;
        LM_AUTO_FREE char *file = lm_format("%s%s" IMAGES "%s", folder, slash, label->name);
        LM_AUTO_FREE char *matte = matte_named(label->name);
        if (!file || !matte)
            return LM_FAIL_MEMORY(err);
        if (strcmp(matte, label->matte) != 0)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: the matte of %s is not %s; run 'lightmill matte ensemble' again",
                           folder, label->name, matte);
        LM_TRY(lm_inputs_add(inputs, file, (int)(strlen(file) - strlen(label->name)), err));
    }
    if (inputs->count > before)
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s: %s accepted; run 'lightmill matte review', and save the decisions there "
                   "as " LM_DECISIONS_FILE,
                   folder, only ? "that photograph is not" : "no photograph is");
}

static lm_status find(const char *place, lm_inputs *inputs, lm_error *err) {
    if (!lm_path_exists(place))
        return LM_FAIL_ERRNO(err, "%s: cannot open it", place);
    int length = lm_path_is_folder(place) ? -1 : folder_length(place);
    if (length < 0)
        return add_accepted(place, NULL, inputs, err);
    LM_AUTO_FREE char *folder = length ? lm_format("%.*s", length, place) : lm_format(".");
    return folder ? add_accepted(folder, place + length + strlen(IMAGES), inputs, err)
                  : LM_FAIL_MEMORY(err);
}

static lm_size reduced_size(lm_size original, int limit) {
    double longest = fmax(original.width, original.height);
    double shortest = fmin(original.width, original.height);
    return limit > 0 && shortest > limit
               ? lm_size_within(original, (int)ceil(longest * limit / shortest))
               : original;
}

/* Into the channels of `pixels` from `first` on. */
static lm_status reduce_into(const lm_image *image, int first, lm_image *pixels, lm_error *err) {
    LM_AUTO(lm_image) reduced = {0};
    if (image->width != pixels->width || image->height != pixels->height) {
        LM_TRY(lm_resize(image, (lm_size){pixels->width, pixels->height}, &reduced, err));
        image = &reduced;
    }
    for (int c = 0; c < image->channels; c++)
        for (size_t i = 0; i < lm_image_area(pixels); i++)
            pixels->pixels[4 * i + first + c] = image->pixels[i * image->channels + c];
    return LM_OK;
}

static lm_status decode_colour(lm_source_files *files, int limit, lm_panorama *out,
                               lm_fingerprint *print, lm_error *err) {
    LM_AUTO(lm_picture) photo = {0};
    LM_TRY(lm_picture_decode(&files->bytes[0], files->paths[0], &(lm_read_options){.rgb = true},
                             &photo, err));
    float *values = photo.image.pixels;
#pragma omp simd
    for (size_t i = 0; i < lm_image_values(&photo.image); i++) {
        float value = values[i] > 0 ? values[i] : 0;
        values[i] = value < 1 ? value : 1;
    }
    /* Taken for a panorama, a photograph matches its copies at any size, mirrored or not. */
    if (print)
        LM_TRY(lm_fingerprint_take(&(lm_panorama){photo.image}, print, err));
    out->original = (lm_size){photo.image.width, photo.image.height};
    lm_size size = reduced_size(out->original, limit);
    LM_TRY(lm_image_create(&out->radiance, size.width, size.height, 4, err));
    return reduce_into(&photo.image, 0, &out->radiance, err);
}

static lm_status decode(lm_source_files *files, int limit, lm_panorama *out, lm_fingerprint *print,
                        lm_error *err) {
    LM_TRY(decode_colour(files, limit, out, print, err));
    LM_AUTO(lm_picture) picture = {0};
    LM_AUTO(lm_image) matte = {0};
    LM_TRY(lm_picture_decode(&files->bytes[1], files->paths[1], &(lm_read_options){.data = true},
                             &picture, err));
    LM_TRY(lm_picture_take_matte(&picture, &matte, err));
    if (matte.width != out->original.width || matte.height != out->original.height)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it is %dx%d, and its matte is %dx%d; run 'lightmill matte ensemble' "
                       "on it again",
                       files->paths[0], out->original.width, out->original.height, matte.width,
                       matte.height);
    return reduce_into(&matte, 3, &out->radiance, err);
}

const lm_medium lm_accepted_photographs = {.noun = "photograph",
                                           .plural = "photographs",
                                           .below = IMAGES,
                                           .channels = 4,
                                           .find = find,
                                           .companion = matte_of,
                                           .reduced_size = reduced_size,
                                           .decode = decode};

#include "matting/ensemble_photos.h"

#include <string.h>

#include "core/geometry.h"
#include "core/letters.h"
#include "core/resize.h"
#include "formats/matte.h"
#include "matting/plate.h"
#include "matting/trimap.h"
#include "matting/trimap_matte.h"

const char *const lm_layer_names[LM_LAYERS] = {"photograph", "mask", "trimap", "plate"};

/* One plate may serve every photograph, but one mask only a lone one. */
static const char *file_of(const lm_ensemble_photos *photos, size_t index, lm_layer layer) {
    const lm_namesakes *images = photos->layers, *side = &photos->layers[layer];
    if (!side->place)
        return NULL;
    bool shared = layer == LM_LAYER_PLATE || images->files.count == 1;
    const lm_namesake *found = lm_namesakes_find(side, images->entries[index].key, shared);
    return found ? found->input->file : NULL;
}

static lm_status check_layer(const lm_ensemble_photos *photos, lm_layer layer, lm_error *err) {
    const lm_namesakes *images = photos->layers;
    for (size_t i = 0; i < images->files.count; i++) {
        const char *file = file_of(photos, i, layer);
        LM_AUTO_FREE char *real = file ? realpath(file, NULL) : NULL;
        LM_AUTO_FREE char *own = file ? realpath(images->entries[i].input->file, NULL) : NULL;
        if (real && own && strcmp(real, own) == 0)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s would be its own %s; keep the %ss in another folder", file,
                           lm_layer_names[layer], lm_layer_names[layer]);
        if (file)
            return LM_OK;
    }
    return LM_FAIL(
        err, LM_BAD_DATA, "%s has no %s for %s, nor for any other; name each as its photograph",
        photos->layers[layer].place, lm_layer_names[layer], images->entries->input->path);
}

lm_status lm_ensemble_photos_open(const char *const places[LM_LAYERS], const char *out,
                                  lm_ensemble_photos *photos, lm_error *err) {
    for (int layer = 0; layer < LM_LAYERS; layer++) {
        const char *others[LM_LAYERS + 1] = {out};
        for (int i = 0, count = 1; i < LM_LAYERS; i++)
            if (i != layer && places[i])
                others[count++] = places[i];
        if (places[layer])
            LM_TRY(lm_namesakes_open(places[layer], others, &photos->layers[layer], err));
        if (places[layer] && layer != LM_LAYER_IMAGE)
            LM_TRY(check_layer(photos, layer, err));
    }
    return LM_OK;
}

void lm_ensemble_photos_free(lm_ensemble_photos *photos) {
    for (int layer = 0; layer < LM_LAYERS; layer++)
        lm_namesakes_free(&photos->layers[layer]);
}

lm_status lm_ensemble_photos_hash(const lm_ensemble_photos *photos, size_t index, lm_hash *image,
                                  lm_hash *guides, lm_error *err) {
    *guides = (lm_hash){0};
    for (int layer = LM_LAYER_MASK; layer < LM_LAYERS; layer++) {
        const char *file = file_of(photos, index, layer);
        lm_hash hash;
        if (file && lm_file_hash(file, &hash, err) == LM_OK)
            *guides = lm_hash_join(*guides, hash);
    }
    return lm_file_hash(photos->layers->entries[index].input->file, image, err);
}

static lm_status decode_colour(const lm_bytes *bytes, const char *path, int threads,
                               lm_image *image, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_decode(bytes, path, &(lm_read_options){.rgb = true, .threads = threads},
                             &picture, err));
    *image = lm_image_take(&picture.image);
    return LM_OK;
}

static lm_status load_guide(const char *path, lm_layer layer, int threads, lm_ensemble_photo *photo,
                            lm_error *err) {
    const lm_image *image = photo->shot.layers;
    const lm_size size = {image->width, image->height};
    LM_AUTO(lm_image) guide = {0};
    LM_AUTO(lm_bytes) bytes = {0};
    if (layer == LM_LAYER_MASK) {
        LM_TRY(lm_matte_read(path, threads, &guide, err));
    } else if (layer == LM_LAYER_TRIMAP) {
        LM_TRY(lm_trimap_read(path, image, &guide, err));
    } else {
        LM_TRY(lm_file_read(path, LM_PICTURE_MAX_BYTES, &bytes, err));
        LM_TRY(decode_colour(&bytes, path, threads, &guide, err));
    }
    const bool same = guide.width == size.width && guide.height == size.height;
    const bool turned = (int64_t)(guide.width - guide.height) * (size.width - size.height) < 0;
    if (turned || (!same && layer != LM_LAYER_MASK))
        return LM_FAIL(err, LM_BAD_DATA, "%s is %dx%d and the upright photograph %dx%d; %s", path,
                       guide.width, guide.height, size.width, size.height,
                       turned ? "turn it as a viewer turns the photograph" : "give them one size");
    if (layer == LM_LAYER_MASK)
        photo->band = lm_trimap_band((lm_size){guide.width, guide.height}, size);
    if (!same)
        return lm_resize(&guide, size, &photo->shot.layers[layer], err);
    photo->shot.layers[layer] = lm_image_take(&guide);
    return LM_OK;
}

lm_status lm_ensemble_photo_load(const lm_ensemble_photos *photos, size_t index, unsigned layers,
                                 int threads, lm_ensemble_photo *photo, lm_error *err) {
    const char *path = photos->layers->entries[index].input->file;
    LM_TRY(lm_file_read(path, LM_PICTURE_MAX_BYTES, &photo->file, err));
    LM_TRY(decode_colour(&photo->file, path, threads, photo->shot.layers, err));
    for (int layer = LM_LAYER_MASK; layer < LM_LAYERS; layer++) {
        if (!(layers >> layer & 1))
            continue;
        const char *file = file_of(photos, index, layer);
        if (!file)
            lm_error_set(&photo->faults[layer], "%s has no %s of that name",
                         photos->layers[layer].place, lm_layer_names[layer]);
        else if (load_guide(file, layer, threads, photo, &photo->faults[layer]) == LM_OK)
            *photo->faults[layer].message = '\0';
    }
    return LM_OK;
}

void lm_ensemble_photo_free(lm_ensemble_photo *photo) {
    lm_ensemble_shot_free(&photo->shot);
    lm_bytes_free(&photo->file);
}

lm_layer lm_own_matter(const char *name) {
    lm_layer layer = LM_LAYERS - 1;
    while (layer != LM_LAYER_IMAGE && lm_case_order(name, lm_layer_names[layer]) != 0)
        layer--;
    return layer;
}

static lm_status answer_by_plate(const lm_image *image, const lm_image *plate, lm_image *alpha,
                                 lm_error *err) {
    lm_frame frames[] = {lm_frame_of(image, "the photograph"), lm_frame_of(plate, "its plate")};
    frames[0].clips = frames[1].clips = true;
    LM_AUTO(lm_plate_matte) matte = {0};
    LM_TRY(lm_matte_plate(&frames[0], &frames[1], false, 1, &matte, err));
    *alpha = lm_image_take(&matte.alpha);
    return LM_OK;
}

lm_status lm_own_matter_answer(lm_layer matter, const lm_ensemble_photo *photo, int view,
                               lm_image *alpha, lm_error *err) {
    LM_AUTO(lm_image) image = {0}, guide = {0};
    LM_TRY(lm_ensemble_shot_show(&photo->shot, view, LM_LAYER_IMAGE, &image, err));
    LM_TRY(lm_ensemble_shot_show(&photo->shot, view, matter, &guide, err));
    if (matter == LM_LAYER_PLATE)
        return answer_by_plate(&image, &guide, alpha, err);
    const double scale = lm_ensemble_view_scale(photo->shot.views, view);
    lm_trimap_job job = {&image, .band = fmax(photo->band * scale, 2)};
    *(matter == LM_LAYER_MASK ? &job.mask : &job.trimap) = &guide;
    LM_AUTO(lm_trimap_matte) matte = {0};
    LM_TRY(lm_matte_trimap(&job, false, &matte, err));
    *alpha = lm_image_take(&matte.alpha);
    return LM_OK;
}

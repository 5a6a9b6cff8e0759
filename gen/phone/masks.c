#include "gen/phone/masks.h"

#include <dirent.h>
#include <string.h>

#include "core/geometry.h"
#include "core/resize.h"
#include "core/text.h"
#include "formats/picture.h"

static size_t texels(const lm_masks *masks) {
    return (size_t)masks->size.width * masks->size.height;
}

static uint8_t *bits_of(const lm_masks *masks, int index) {
    return masks->bits + (texels(masks) + 7) / 8 * index;
}

/* The brightest colour channel, times alpha if there is one. */
static float whiteness(const float *pixel, int channels) {
    float value = channels < 3 ? pixel[0] : fmaxf(pixel[0], fmaxf(pixel[1], pixel[2]));
    return channels % 2 ? value : value * pixel[channels - 1];
}

static lm_status read_mask(const char *path, const lm_masks *masks, uint8_t *bits, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_read(path, &(lm_read_options){.data = true}, &picture, err));
    lm_image *image = &picture.image;
    float peak = 0;
    for (size_t i = 0; i < lm_image_area(image); i++) {
        image->pixels[i] = whiteness(image->pixels + i * image->channels, image->channels);
        peak = fmaxf(peak, image->pixels[i]);
    }
    image->channels = 1;
    LM_AUTO(lm_image) mask = {0};
    LM_TRY(lm_resize_map_box(image, masks->size, &mask, err));
    /* Against the peak, so that masks saved as 0 and 1 work as well as 0 and 255. */
    bool any = false;
    for (size_t i = 0; i < texels(masks); i++)
        if (mask.pixels[i] > peak / 2) {
            bits[i / 8] |= 1 << i % 8;
            any = true;
        }
    if (!any)
        return LM_FAIL(err, LM_BAD_DATA, "%s: this mask sees nothing; paint what is seen white",
                       path);
    return LM_OK;
}

static int is_mask(const struct dirent *entry) {
    return entry->d_name[0] != '.' && lm_text_ends_with(entry->d_name, ".png");
}

/* Not alphasort, whose order follows the locale. */
static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static lm_status read_all(const char *folder, struct dirent **entries, lm_masks *masks,
                          lm_error *err) {
    if (masks->count == 0 || masks->count > LM_MAX_MASKS)
        return LM_FAIL(err, LM_BAD_DATA, "%s: holds %d PNG files; a folder of masks needs 1 to %d",
                       folder, masks->count, LM_MAX_MASKS);
    size_t bytes = (texels(masks) + 7) / 8 * masks->count;
    if (!(masks->bits = lm_alloc_zeroed(bytes, 1)))
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < masks->count; i++) {
        LM_AUTO_FREE char *path = lm_format("%s/%s", folder, entries[i]->d_name);
        LM_TRY(path ? read_mask(path, masks, bits_of(masks, i), err) : LM_FAIL_MEMORY(err));
    }
    masks->hash = lm_hash_bytes(masks->bits, bytes);
    return LM_OK;
}

lm_status lm_masks_read(const char *folder, lm_size size, lm_masks *masks, lm_error *err) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_mask, by_name);
    if (count < 0)
        return LM_FAIL_ERRNO(err, "%s: cannot list this folder of masks", folder);
    *masks = (lm_masks){size, count};
    lm_status status = read_all(folder, entries, masks, err);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

void lm_masks_get(const lm_masks *masks, int index, uint8_t *mask) {
    const uint8_t *bits = bits_of(masks, index);
    for (size_t i = 0, count = texels(masks); i < count; i++)
        mask[i] = bits[i / 8] >> i % 8 & 1;
}

void lm_masks_free(lm_masks *masks) {
    free(masks->bits);
    *masks = (lm_masks){0};
}

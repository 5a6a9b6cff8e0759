#include "formats/panorama.h"

#include <string.h>

#include "core/geometry.h"
#include "core/resize.h"

lm_size lm_panorama_reduced_size(lm_size original, int max_width) {
    if (max_width <= 0 || original.width <= max_width)
        return original;
    int height = LM_MAX(max_width / 2, 1);
    return (lm_size){2 * height, height};
}

void lm_panorama_free(lm_panorama *panorama) {
    lm_image_free(&panorama->radiance);
    free(panorama->valid);
    *panorama = (lm_panorama){0};
}

static lm_status check_kind(const lm_picture *picture, bool allow_ldr, lm_error *err) {
    const lm_image *image = &picture->image;
    if (abs(image->width - 2 * image->height) > 1)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it is %dx%d, not a 2:1 lat-long panorama; leave it out, or change a cube, "
                       "angular or mirror-ball map with 'lightmill convert --from'",
                       image->width, image->height);
    if (picture->bits && !allow_ldr)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it is an LDR picture (%d-bit integers), whose lights are clipped; use the "
                       "HDR original, or set allow_ldr",
                       picture->bits);
    return LM_OK;
}

static lm_status check_light(const lm_panorama *panorama, lm_error *err) {
    const lm_image *map = &panorama->radiance;
    if (panorama->valid && !memchr(panorama->valid, 1, lm_image_area(map)))
        return LM_FAIL(err, LM_BAD_DATA, "no texel has a finite value; export it again");
    for (size_t i = 0; i < lm_image_values(map); i++)
        if (map->pixels[i] > 0)
            return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA, "it is all black; export it again, or leave it out");
}

/* Of `to` cells, those that cells `first` to `end` of `from` overlap. */
static void overlap(int64_t first, int64_t end, int from, int to, int range[2]) {
    range[0] = (int)(first * to / from);
    range[1] = (int)((end * to + from - 1) / from);
}

static void reduce_valid(const uint8_t *valid, lm_size from, uint8_t *reduced, lm_size to) {
    memset(reduced, 1, (size_t)to.width * (size_t)to.height);
    for (int y = 0; y < from.height; y++) {
        const uint8_t *row = valid + (size_t)y * (size_t)from.width, *end = row + from.width;
        int rows[2], columns[2];
        overlap(y, y + 1, from.height, to.height, rows);
        for (const uint8_t *at = row; (at = memchr(at, 0, end - at));) {
            const uint8_t *after = memchr(at, 1, end - at);
            after = after ? after : end;
            overlap(at - row, after - row, from.width, to.width, columns);
            for (size_t line = rows[0]; line < (size_t)rows[1]; line++)
                memset(reduced + line * to.width + columns[0], 0, columns[1] - columns[0]);
            at = after;
        }
    }
}

lm_status lm_panorama_reduce(lm_panorama *panorama, int max_width, lm_error *err) {
    lm_size size = lm_panorama_reduced_size(panorama->original, max_width);
    if (size.width == panorama->original.width)
        return LM_OK;
    lm_image reduced;
    /* A plain box would let fine patterns through as moire. */
    LM_TRY(lm_resize_map(&panorama->radiance, size, &reduced, err));
    lm_image_free(&panorama->radiance);
    panorama->radiance = reduced;
    if (!panorama->valid)
        return LM_OK;
    LM_AUTO_FREE uint8_t *valid = panorama->valid;
    panorama->valid = lm_alloc(lm_image_area(&reduced), 1);
    if (!panorama->valid)
        return LM_FAIL_MEMORY(err);
    reduce_valid(valid, panorama->original, panorama->valid, size);
    return LM_OK;
}

lm_status lm_panorama_adopt(lm_picture *picture, lm_panorama_options options, lm_panorama *panorama,
                            lm_error *err) {
    LM_TRY(check_kind(picture, options.allow_ldr, err));
    panorama->ldr = picture->bits != 0;
    panorama->original = (lm_size){picture->image.width, picture->image.height};
    panorama->radiance = lm_image_take(&picture->image);
    LM_TRY(lm_repair(&panorama->radiance, &panorama->valid, &panorama->repairs, err));
    LM_TRY(check_light(panorama, err));
    return lm_panorama_reduce(panorama, options.max_width, err);
}

lm_status lm_panorama_decode(lm_bytes *bytes, const char *path, const lm_panorama_options *options,
                             lm_panorama *panorama, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    *panorama = (lm_panorama){0};
    lm_read_options reading = {.rgb = true, .threads = options ? options->threads : 1};
    lm_status status = lm_picture_decode(bytes, path, &reading, &picture, err);
    lm_bytes_free(bytes);
    if (status)
        return status;
    status =
        lm_panorama_adopt(&picture, options ? *options : (lm_panorama_options){0}, panorama, err);
    if (status) {
        lm_error_prefix(err, "%s", path);
        lm_panorama_free(panorama);
    }
    return status;
}

lm_status lm_panorama_read(const char *path, const lm_panorama_options *options,
                           lm_panorama *panorama, lm_error *err) {
    LM_AUTO(lm_bytes) bytes = {0};
    *panorama = (lm_panorama){0};
    LM_TRY(lm_file_read(path, LM_PICTURE_MAX_BYTES, &bytes, err));
    return lm_panorama_decode(&bytes, path, options, panorama, err);
}

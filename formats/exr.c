/* OpenEXR files: what their tags ask of the pixels that exr_pixels.cpp reads, and writing through
 * tinyexr. */
#include "formats/exr.h"

#include <tinyexr.h>

#include "core/layout.h"
#include "core/resize.h"

/* The format's lat-long maps have samples on both poles, and on the seam twice. Interpolating at
 * our texel centres spreads each sample over the area that it stood for, so flux is kept. */
static lm_status from_latlong(const lm_image *map, lm_image *out, lm_error *err) {
    LM_AUTO(lm_image) centred = {0};
    LM_TRY(lm_image_create(&centred, map->width, map->height, map->channels, err));
    for (int y = 0; y < map->height; y++) {
        /* Texel y lies between samples y - 1 and y + 1, and so across. */
        float down = 0.5f - ((float)y + 0.5f) / (float)map->height;
        int other_y = y + (down > 0) - (down < 0);
        for (int x = 0; x < map->width; x++) {
            float across = 0.5f - ((float)x + 0.5f) / (float)map->width;
            int other_x = x + (across > 0) - (across < 0);
            for (int c = 0; c < map->channels; c++) {
                float rows[2];
                for (int i = 0; i < 2; i++)
                    rows[i] = lm_image_at(map, x, i ? other_y : y)[c] * (1 - fabsf(across)) +
                              lm_image_at(map, other_x, i ? other_y : y)[c] * fabsf(across);
                lm_image_at(&centred, x, y)[c] =
                    rows[0] * (1 - fabsf(down)) + rows[1] * fabsf(down);
            }
        }
    }
    int height = LM_MAX(map->width / 2, 1);
    if (map->width != 2 * map->height)
        return lm_resize_map(&centred, (lm_size){2 * height, height}, out, err);
    *out = lm_image_take(&centred);
    return LM_OK;
}

static lm_status from_cube(const lm_image *map, lm_image *out, lm_error *err) {
    if (!lm_cube_fits(&lm_cube_openexr, (lm_size){map->width, map->height}))
        return LM_FAIL(err, LM_BAD_DATA,
                       "it calls itself a cube map, but %dx%d is not a column of six squares; "
                       "remove its envmap attribute",
                       map->width, map->height);
    return lm_layout_unfold(map, &lm_cube_openexr, out, err);
}

lm_status lm_exr_decode(const lm_bytes *file, const lm_read_options *options, lm_picture *picture,
                        lm_error *err) {
    lm_exr_tags tags;
    LM_TRY(lm_exr_read_pixels(file, options, &picture->image, &tags, err));
    picture->premultiplied = true;
    picture->environment = tags.map != LM_EXR_FLAT;
    lm_mat3 matrix = lm_primaries_matrix(&tags.primaries);
    if (!options->data)
        lm_primaries_convert(&matrix, &picture->image);
    if (!picture->environment)
        return LM_OK;
    LM_AUTO(lm_image) map = lm_image_take(&picture->image);
    return (tags.map == LM_EXR_CUBE ? from_cube : from_latlong)(&map, &picture->image, err);
}

lm_status lm_exr_write(const char *path, const lm_image *image, const lm_write_options *options,
                       lm_error *err) {
    /* A file lists its channels alphabetically, which is the reverse of our order. */
    static const char *const names[] = {"Y", "AY", "BGR", "ABGR"};
    (void)options;
    const int count = image->channels;
    size_t area = lm_image_area(image);
    LM_AUTO_FREE float *values = lm_alloc(lm_image_values(image), sizeof(float));
    if (!values)
        return LM_FAIL_MEMORY(err);
    EXRChannelInfo channels[4] = {0};
    unsigned char *planes[4];
    int types[4];
    for (int c = 0; c < count; c++) {
        channels[c].name[0] = names[count - 1][c];
        planes[c] = (unsigned char *)(values + c * area);
        types[c] = TINYEXR_PIXELTYPE_FLOAT;
    }
    for (size_t i = 0; i < area; i++)
        for (int c = 0; c < count; c++)
            values[c * area + i] = image->pixels[i * count + count - 1 - c];

    EXRImage planar = {
        .images = planes, .width = image->width, .height = image->height, .num_channels = count};
    EXRHeader header = {.channels = channels,
                        .num_channels = count,
                        .pixel_types = types,
                        .requested_pixel_types = types,
                        .compression_type = TINYEXR_COMPRESSIONTYPE_NONE};
    LM_AUTO(lm_bytes) file = {0};
    file.size = SaveEXRImageToMemory(&planar, &header, &file.data, NULL);
    return file.size ? lm_file_write(path, file.data, file.size, err) : LM_FAIL_MEMORY(err);
}

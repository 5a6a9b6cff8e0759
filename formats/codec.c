#include "formats/codec.h"

#include "core/geometry.h"

lm_status lm_codec_check_size(const lm_bytes *file, int64_t width, int64_t height, lm_error *err) {
    /* A blank 1-bit PNG reaches half this density. Up to 8192x4096 any density passes, since an
     * EXR may store a single pixel of its frame. */
    enum { PIXELS_A_BYTE = 16384, ALWAYS_BELIEVED = 8192 * 4096 };
    LM_TRY(lm_image_check_size(width, height, err));
    if (width * height > ALWAYS_BELIEVED && (size_t)(width * height / PIXELS_A_BYTE) > file->size)
        return LM_FAIL_DAMAGED(err, "its header claims more pixels than it can hold");
    return LM_OK;
}

lm_status lm_codec_create(const lm_bytes *file, const lm_read_options *options, int64_t width,
                          int64_t height, int stored, lm_image *image, lm_error *err) {
    LM_TRY(lm_codec_check_size(file, width, height, err));
    bool opaque = options->opaque || options->rgb;
    return lm_image_create(image, width, height, opaque ? lm_colour_channels(stored) : stored, err);
}

lm_status lm_codec_colour(const lm_image *image, int channels, lm_image *out, lm_error *err) {
    LM_TRY(lm_image_create(out, image->width, image->height, channels, err));
    int step = image->channels >= 3;
    for (size_t i = 0; i < lm_image_area(image); i++)
        for (int c = 0; c < channels; c++)
            out->pixels[i * channels + c] = image->pixels[i * image->channels + c * step];
    return LM_OK;
}

lm_status lm_codec_orient(lm_image *image, int orientation, lm_error *err) {
    enum { BAND = 32 };
    if (orientation < 2 || orientation > 8)
        return LM_OK;
    bool transposed = orientation >= 5;
    bool from_right = orientation % 4 >= 2, from_bottom = (orientation - 1) % 4 >= 2;
    LM_AUTO(lm_image) stored = lm_image_take(image);
    LM_TRY(lm_image_create(image, transposed ? stored.height : stored.width,
                           transposed ? stored.width : stored.height, stored.channels, err));
    /* In bands of columns, so that a transposition stays in the cache. */
    for (int left = 0; left < image->width; left += BAND)
        for (int y = 0; y < image->height; y++)
            for (int x = left; x < LM_MIN(left + BAND, image->width); x++) {
                int across = from_right ? image->width - 1 - x : x;
                int down = from_bottom ? image->height - 1 - y : y;
                const float *from = transposed ? lm_image_at(&stored, down, across)
                                               : lm_image_at(&stored, across, down);
                for (int c = 0; c < stored.channels; c++)
                    lm_image_at(image, x, y)[c] = from[c];
            }
    return LM_OK;
}

/* What formats/picture.c asks of each image format, and what the formats share. A decoder's error
 * gives the cause; picture.c adds the file's name, and frees a picture left half made. */
#ifndef LM_FORMATS_CODEC_H
#define LM_FORMATS_CODEC_H

#include "formats/picture.h"

typedef lm_status lm_decoder(const lm_bytes *file, const lm_read_options *options,
                             lm_picture *picture, lm_error *err);
typedef lm_status lm_writer(const char *path, const lm_image *image,
                            const lm_write_options *options, lm_error *err);

lm_decoder lm_exr_decode, lm_jpeg_decode, lm_pfm_decode, lm_png_decode, lm_radiance_decode,
    lm_tiff_decode;
lm_writer lm_exr_write, lm_jpeg_write, lm_pfm_write, lm_png_write, lm_radiance_write, lm_tiff_write;

#define LM_FAIL_DAMAGED(err, cause)                                                                \
    LM_FAIL(err, LM_BAD_DATA, "the file is damaged or truncated (%s); copy or export it again",    \
            cause)

/* Of grey, grey and alpha, RGB or RGBA. */
static inline int lm_colour_channels(int channels) {
    return channels < 3 ? 1 : 3;
}

/* Refuses a size beyond the limits, or more than a file of this length could hold. */
lm_status lm_codec_check_size(const lm_bytes *file, int64_t width, int64_t height,
                              lm_error *err) LM_CHECKED;
/* The image for a file of `stored` channels, less alpha if that is not wanted. */
lm_status lm_codec_create(const lm_bytes *file, const lm_read_options *options, int64_t width,
                          int64_t height, int stored, lm_image *image, lm_error *err) LM_CHECKED;
/* A copy of the colour in `channels` channels, 1 or 3: grey is repeated. */
lm_status lm_codec_colour(const lm_image *image, int channels, lm_image *out,
                          lm_error *err) LM_CHECKED;

/* The orientation tag of an Exif block, which starts as a TIFF does; 1 if there is none. */
int lm_codec_exif_orientation(const uint8_t *exif, size_t size);
/* Turns an image upright. `orientation` is 1 to 8, as in TIFF and Exif. */
lm_status lm_codec_orient(lm_image *image, int orientation, lm_error *err) LM_CHECKED;

#endif

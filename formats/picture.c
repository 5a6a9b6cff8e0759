#include "formats/picture.h"

#include <string.h>

#include "core/text.h"
#include "formats/codec.h"

typedef struct {
    const char *signatures[4];
    const char *extensions[4];
    lm_decoder *decode;
    lm_writer *write;
    lm_alpha alpha;
    bool display;
} format;

static const format formats[] = {
    {{"v/1\1"}, {".exr"}, lm_exr_decode, lm_exr_write, LM_ALPHA_PREMULTIPLIED},
    {{"#?"}, {".hdr", ".pic", ".rgbe", ".xyze"}, lm_radiance_decode, lm_radiance_write},
    {{"PF", "Pf"}, {".pfm"}, lm_pfm_decode, lm_pfm_write},
    {{"\x89PNG"}, {".png"}, lm_png_decode, lm_png_write, LM_ALPHA_STRAIGHT, true},
    {{"II*", "II+", "MM"}, {".tif", ".tiff"}, lm_tiff_decode, lm_tiff_write, LM_ALPHA_EITHER},
    {{"\xff\xd8\xff"}, {".jpg", ".jpeg"}, lm_jpeg_decode, lm_jpeg_write, LM_ALPHA_NONE, true},
};

static const format *format_named(const char *path) {
    for (const format *f = formats; f < formats + LM_COUNT(formats); f++)
        for (size_t i = 0; i < LM_COUNT(f->extensions) && f->extensions[i]; i++)
            if (lm_text_ends_with(path, f->extensions[i]))
                return f;
    return NULL;
}

static const format *format_of(const lm_bytes *file) {
    for (const format *f = formats; f < formats + LM_COUNT(formats); f++)
        for (size_t i = 0; i < LM_COUNT(f->signatures) && f->signatures[i]; i++) {
            size_t length = strlen(f->signatures[i]);
            if (file->size >= length && memcmp(file->data, f->signatures[i], length) == 0)
                return f;
        }
    return NULL;
}

void lm_picture_free(lm_picture *picture) {
    lm_image_free(&picture->image);
    *picture = (lm_picture){0};
}

static lm_status decode(const lm_bytes *file, const lm_read_options *options, lm_picture *picture,
                        lm_error *err) {
    const format *found = format_of(file);
    if (!file->size)
        return LM_FAIL_DAMAGED(err, "it is empty");
    if (!found)
        return LM_FAIL(err, LM_BAD_DATA,
                       "not an EXR, Radiance, TIFF, PFM, PNG or JPEG image; save it as one");
    LM_TRY(found->decode(file, options, picture, err));
    picture->premultiplied &= picture->image.channels % 2 == 0;
    if (!options->rgb || picture->image.channels == 3)
        return LM_OK;
    LM_AUTO(lm_image) grey = lm_image_take(&picture->image);
    return lm_codec_colour(&grey, 3, &picture->image, err);
}

lm_status lm_picture_decode(const lm_bytes *bytes, const char *path, const lm_read_options *options,
                            lm_picture *picture, lm_error *err) {
    *picture = (lm_picture){0};
    lm_status status = decode(bytes, options ? options : &(lm_read_options){0}, picture, err);
    if (status) {
        lm_picture_free(picture);
        /* Libraries quote the file's own bytes, which must not reach a terminal. */
        for (char *c = err->message; *c; c++)
            *c = *c < ' ' || *c > '~' ? '?' : *c;
        lm_error_prefix(err, "%s", path);
    }
    return status;
}

lm_status lm_picture_read(const char *path, const lm_read_options *options, lm_picture *picture,
                          lm_error *err) {
    LM_AUTO(lm_bytes) bytes = {0};
    *picture = (lm_picture){0};
    LM_TRY(lm_file_read(path, LM_PICTURE_MAX_BYTES, &bytes, err));
    return lm_picture_decode(&bytes, path, options, picture, err);
}

bool lm_picture_is_named(const char *path) {
    return format_named(path) != NULL;
}

lm_status lm_picture_check_name(const char *path, lm_error *err) {
    if (lm_picture_is_named(path))
        return LM_OK;
    return LM_FAIL(err, LM_BAD_USAGE,
                   "%s: the name gives no image format; end it in .exr, .hdr, .tif, .pfm, .png or "
                   ".jpg",
                   path);
}

bool lm_picture_is_display(const char *path) {
    const format *found = format_named(path);
    return found && found->display;
}

lm_alpha lm_picture_alpha(const char *path) {
    const format *found = format_named(path);
    return found ? found->alpha : LM_ALPHA_NONE;
}

lm_status lm_picture_write(const char *path, const lm_image *image, const lm_write_options *options,
                           lm_error *err) {
    const format *found = format_named(path);
    if (!found)
        return lm_picture_check_name(path, err);
    LM_AUTO(lm_image) opaque = {0};
    if (found->alpha == LM_ALPHA_NONE && image->channels % 2 == 0) {
        LM_TRY(lm_codec_colour(image, image->channels - 1, &opaque, err));
        image = &opaque;
    }
    return found->write(path, image, options ? options : &(lm_write_options){0}, err);
}

lm_status lm_picture_write_codes(const char *path, const void *codes, lm_size size, int channels,
                                 int bits, lm_error *err) {
    LM_AUTO(lm_bytes) png = {0};
    LM_TRY(lm_png_encode(codes, size, channels, bits, &png, err));
    return lm_file_write(path, png.data, png.size, err);
}

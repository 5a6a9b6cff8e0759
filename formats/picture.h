/* Image files of every format, in and out. A file is read by its content and written by its
 * extension. */
#ifndef LM_FORMATS_PICTURE_H
#define LM_FORMATS_PICTURE_H

#include "core/image.h"
#include "formats/file.h"

/* Of a file: the largest image as uncompressed RGBA doubles. */
#define LM_PICTURE_MAX_BYTES ((size_t)LM_IMAGE_MAX_PIXELS * sizeof(double[4]))

/* What an integer file's codes mean. Float files are linear. */
typedef enum { LM_TRANSFER_AUTO, LM_TRANSFER_SRGB, LM_TRANSFER_LINEAR } lm_transfer;
#define LM_TRANSFERS "auto|srgb|linear"

/* The curve that a file's values were taken through. */
typedef enum { LM_CURVE_LINEAR, LM_CURVE_SRGB, LM_CURVE_ASSUMED_SRGB, LM_CURVE_TAGGED } lm_curve;

/* Zeroed is the default. */
typedef struct {
    lm_transfer transfer; /* auto: as the file is tagged, else sRGB */
    bool data;            /* a matte, mask or depth: no curve and no change of primaries */
    bool rgb;             /* always three channels: grey is repeated and alpha dropped */
    bool opaque;          /* alpha is dropped, and colour is left as the file stores it */
    int threads;          /* that may share the decoding; 0 is 1 */
} lm_read_options;

typedef struct {
    /* Grey, grey and alpha, RGB or RGBA, in linear Rec. 709. NaN, infinite and negative values are
     * as in the file. An EXR that declares itself an environment map, lat-long or cube, arrives as
     * a 2:1 lat-long map with our axes and texel centres. */
    lm_image image;
    int bits;           /* of an integer file's codes; 0 for float, RGBE and LogLuv */
    bool premultiplied; /* whether colour is already times alpha: in EXR, and TIFF of floats */
    bool environment;   /* whether the file declared itself an environment map */
    lm_curve curve;
} lm_picture;

void lm_picture_free(lm_picture *picture);

/* `options` may be NULL. Errors name the file. */
lm_status lm_picture_read(const char *path, const lm_read_options *options, lm_picture *picture,
                          lm_error *err) LM_CHECKED;
/* The same from a file's bytes; `path` is for errors. */
lm_status lm_picture_decode(const lm_bytes *bytes, const char *path, const lm_read_options *options,
                            lm_picture *picture, lm_error *err) LM_CHECKED;
/* Whether the name ends as an image file's does, in any letter case. */
bool lm_picture_is_named(const char *path);

/* Zeroed is the default: float32 in EXR, TIFF and PFM; clipped 8-bit sRGB in PNG and JPEG. */
typedef struct {
    bool data;          /* a matte, mask or depth: integer codes get no curve */
    int bits;           /* 8 or 16 for integer codes in PNG or TIFF; 0 for the format's default */
    bool premultiplied; /* how a TIFF labels its alpha */
} lm_write_options;

/* Refuses, as bad usage, an extension that cannot be written. Call it before long work. */
lm_status lm_picture_check_name(const char *path, lm_error *err) LM_CHECKED;
/* Whether that extension's default is integer codes, so that radiance needs an exposure first. */
bool lm_picture_is_display(const char *path);
/* How that extension stores colour beside alpha. */
typedef enum { LM_ALPHA_NONE, LM_ALPHA_STRAIGHT, LM_ALPHA_PREMULTIPLIED, LM_ALPHA_EITHER } lm_alpha;
lm_alpha lm_picture_alpha(const char *path);
/* The file appears whole or not at all. Colour is never multiplied or divided by alpha, and a
 * format without alpha drops it. `options` may be NULL. */
lm_status lm_picture_write(const char *path, const lm_image *image, const lm_write_options *options,
                           lm_error *err) LM_CHECKED;
/* Writes interleaved uint8 or uint16 codes, unchanged, as a PNG. */
lm_status lm_picture_write_codes(const char *path, const void *codes, lm_size size, int channels,
                                 int bits, lm_error *err) LM_CHECKED;
/* The same PNG in memory. */
lm_status lm_png_encode(const void *codes, lm_size size, int channels, int bits, lm_bytes *png,
                        lm_error *err) LM_CHECKED;
/* One that is not compressed, for a file that is read once. */
lm_status lm_png_store(const uint8_t *codes, lm_size size, int channels, lm_bytes *png,
                       lm_error *err) LM_CHECKED;
/* Grey or RGB codes as a JPEG in memory. `quality` is 1 to 100. */
lm_status lm_jpeg_encode(const uint8_t *codes, lm_size size, int channels, int quality,
                         lm_bytes *file, lm_error *err) LM_CHECKED;

#endif

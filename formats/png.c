/* PNG. libpng reads it. Writing needs only one filter and three chunks, and libdeflate packs those
 * several times faster than libpng's zlib. */
#include <libdeflate.h>
#include <png.h>
#include <string.h>

#include "formats/codec.h"
#include "formats/codes.h"

/* Everything that must outlive a jump out of libpng. */
typedef struct {
    const lm_bytes *file;
    size_t position;
    png_structp png;
    png_infop info;
    uint8_t *codes;
    lm_code_reader reader;
} reading;

static void on_error(png_structp png, const char *message) {
    (void)LM_FAIL_DAMAGED(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

static void on_read(png_structp png, png_bytep to, size_t size) {
    reading *r = png_get_io_ptr(png);
    if (size > r->file->size - r->position)
        png_error(png, "it ends early");
    memcpy(to, r->file->data + r->position, size);
    r->position += size;
}

static lm_colour_tags read_tags(png_structp png, png_infop info) {
    lm_colour_tags tags = {0};
    png_charp name;
    png_bytep profile;
    png_uint_32 size;
    int method;
    if (png_get_valid(png, info, PNG_INFO_sRGB))
        return tags;
    if (png_get_iCCP(png, info, &name, &method, &profile, &size))
        return (lm_colour_tags){.profile = profile, .profile_size = size};
    /* A gamma of 2.2 is how writers spell sRGB for readers that know no better. */
    double exponent, (*xy)[2] = tags.primaries.xy;
    if (png_get_gAMA(png, info, &exponent) && fabs(1 / exponent - 2.2) > 0.01)
        tags.gamma = 1 / exponent;
    png_get_cHRM(png, info, &xy[3][0], &xy[3][1], &xy[0][0], &xy[0][1], &xy[1][0], &xy[1][1],
                 &xy[2][0], &xy[2][1]);
    return tags;
}

static lm_status read_picture(reading *r, const lm_read_options *options, lm_picture *picture,
                              lm_error *err) {
    png_structp png = r->png;
    png_set_read_fn(png, r, on_read);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, r->info);
    png_set_expand(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, r->info);

    lm_image *image = &picture->image;
    lm_colour_tags tags = read_tags(png, r->info);
    int stored = png_get_channels(png, r->info);
    picture->bits = png_get_bit_depth(png, r->info);
    LM_TRY(lm_codec_create(r->file, options, png_get_image_width(png, r->info),
                           png_get_image_height(png, r->info), stored, image, err));
    LM_TRY(lm_code_reader_create(&r->reader, picture->bits, image->channels, &tags, options, err));
    picture->curve = r->reader.curve;
    /* Only an interlaced file needs all its rows at once. */
    size_t row_size = png_get_rowbytes(png, r->info), stride = passes > 1 ? row_size : 0;
    if (!(r->codes = lm_alloc(stride ? (size_t)image->height : 1, row_size)))
        return LM_FAIL_MEMORY(err);
    for (int pass = 1; pass <= passes; pass++)
        for (int y = 0; y < image->height; y++) {
            png_read_row(png, r->codes + y * stride, NULL);
            if (pass == passes)
                lm_code_reader_expand(&r->reader, r->codes + y * stride, stored,
                                      (size_t)image->width, image, lm_image_row(image, y));
        }
    png_read_end(png, r->info);
    lm_code_reader_finish(&r->reader, image);

    png_bytep exif = NULL;
    png_uint_32 exif_size = 0;
    png_get_eXIf_1(png, r->info, &exif_size, &exif);
    return lm_codec_orient(image, lm_codec_exif_orientation(exif, exif_size), err);
}

static lm_status read_guarded(reading *r, const lm_read_options *options, lm_picture *picture,
                              lm_error *err) {
    if (setjmp(png_jmpbuf(r->png)))
        return LM_BAD_DATA;
    return read_picture(r, options, picture, err);
}

lm_status lm_png_decode(const lm_bytes *file, const lm_read_options *options, lm_picture *picture,
                        lm_error *err) {
    reading r = {.file = file};
    r.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    r.info = png_create_info_struct(r.png);
    lm_status status = r.info ? read_guarded(&r, options, picture, err) : LM_FAIL_MEMORY(err);
    png_destroy_read_struct(&r.png, &r.info, NULL);
    lm_code_reader_free(&r.reader);
    free(r.codes);
    return status;
}

/* Each row as its difference from the row above, in big-endian bytes after the filter's number. */
static void filter_rows(const uint8_t *codes, size_t row_size, int height, int bits, uint8_t *to) {
    bool swap = bits == 16 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    for (int y = 0; y < height; y++, codes += row_size, to += row_size) {
        *to++ = y ? PNG_FILTER_VALUE_UP : PNG_FILTER_VALUE_NONE;
        memcpy(to, codes, row_size);
        if (y) {
            const uint8_t *above = codes - row_size;
#pragma omp simd
            for (size_t i = 0; i < row_size; i++)
                to[i] -= above[i];
        }
        for (size_t i = 0; swap && i < row_size; i += 2)
            png_save_uint_16(to + i, (unsigned)to[i + 1] << 8 | to[i]);
    }
}

static void put_chunk(lm_bytes *png, const char type[4], const uint8_t *data, size_t size) {
    uint8_t *at = png->data + png->size;
    png_save_uint_32(at, (png_uint_32)size);
    memcpy(at + 4, type, 4);
    memcpy(at + 8, data, size);
    png_save_uint_32(at + 8 + size, libdeflate_crc32(0, at + 4, 4 + size));
    png->size += 12 + size;
}

static lm_status encode(const void *codes, lm_size size, int channels, int bits, int level,
                        lm_bytes *png, lm_error *err) {
    enum { LONGEST_CHUNK = 1 << 20, FRAMING = 128 };
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    static const uint8_t types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGBA};
    size_t row_size = (size_t)size.width * channels * bits / 8;
    size_t raw_size = (row_size + 1) * size.height;
    size_t room = libdeflate_zlib_compress_bound(NULL, raw_size);
    LM_AUTO_FREE uint8_t *raw = lm_alloc(raw_size, 1);
    LM_AUTO_FREE uint8_t *packed = lm_alloc(room, 1);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    size_t length = 0;
    if (raw && packed && compressor) {
        filter_rows(codes, row_size, size.height, bits, raw);
        length = libdeflate_zlib_compress(compressor, raw, raw_size, packed, room);
    }
    libdeflate_free_compressor(compressor);
    *png = (lm_bytes){0};
    if (!length || !(png->data = lm_alloc(length + (length / LONGEST_CHUNK + 1) * FRAMING, 1)))
        return LM_FAIL_MEMORY(err);

    uint8_t header[13] = {[8] = (uint8_t)bits, types[channels - 1]};
    png_save_uint_32(header, (png_uint_32)size.width);
    png_save_uint_32(header + 4, (png_uint_32)size.height);
    memcpy(png->data, signature, png->size = sizeof signature);
    put_chunk(png, "IHDR", header, sizeof header);
    for (size_t at = 0; at < length; at += LONGEST_CHUNK)
        put_chunk(png, "IDAT", packed + at, LM_MIN(length - at, LONGEST_CHUNK));
    put_chunk(png, "IEND", header, 0);
    return LM_OK;
}

lm_status lm_png_encode(const void *codes, lm_size size, int channels, int bits, lm_bytes *png,
                        lm_error *err) {
    enum { FASTEST = 1 };
    return encode(codes, size, channels, bits, FASTEST, png, err);
}

lm_status lm_png_store(const uint8_t *codes, lm_size size, int channels, lm_bytes *png,
                       lm_error *err) {
    return encode(codes, size, channels, 8, 0, png, err);
}

lm_status lm_png_write(const char *path, const lm_image *image, const lm_write_options *options,
                       lm_error *err) {
    int bits = options->bits == 16 ? 16 : 8;
    LM_AUTO_FREE void *codes = lm_codes_create(image, bits, options->data);
    if (!codes)
        return LM_FAIL_MEMORY(err);
    return lm_picture_write_codes(path, codes, (lm_size){image->width, image->height},
                                  image->channels, bits, err);
}

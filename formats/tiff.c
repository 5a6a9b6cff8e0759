/* TIFF and BigTIFF, through libtiff: the first image that is not a thumbnail. */
#include "formats/tiff.h"

#include "formats/codec.h"
#include "formats/tiff_samples.h"
#include "formats/tiff_stream.h"

enum { MOST_SAMPLES = 64 };

typedef struct {
    uint32_t width, height;
    uint16_t photometric, samples, planar;
    lm_tiff_sample sample;
    int channels;    /* the samples that are colour and alpha; a palette's index is one */
    bool associated; /* colour is stored times alpha */
    bool rendered;   /* inks, Lab or YCbCr, which libtiff renders as 8-bit RGBA */
    uint16_t *palette[3];
} description;

static bool is_float(const description *d) {
    return d->sample.format == SAMPLEFORMAT_IEEEFP;
}

static void describe_channels(TIFF *tiff, description *d) {
    uint16_t extras = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    /* Scientific tools label three bands as grey with two unnamed extras. */
    int colours = d->photometric == PHOTOMETRIC_PALETTE ? 1 : lm_colour_channels(d->samples);
    if (d->photometric != PHOTOMETRIC_RGB && extras && kinds[0] != EXTRASAMPLE_UNSPECIFIED)
        colours = 1;
    int index = colours - (d->samples - extras);
    int kind = index >= 0 && index < extras ? kinds[index] : EXTRASAMPLE_UNSPECIFIED;
    d->channels = colours + (kind != EXTRASAMPLE_UNSPECIFIED || d->samples == colours + 1);
    d->associated = kind == EXTRASAMPLE_ASSOCALPHA;
}

static lm_status describe(TIFF *tiff, description *d, lm_error *err) {
    for (uint32_t kind;
         TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind) && kind & FILETYPE_REDUCEDIMAGE;)
        if (!TIFFReadDirectory(tiff))
            return LM_FAIL(err, LM_BAD_DATA,
                           "it shows only a thumbnail, as raw files do; export a full-size TIFF");
    *d = (description){.photometric = PHOTOMETRIC_MINISBLACK};
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &d->photometric);
    bool logarithmic = d->photometric == PHOTOMETRIC_LOGL || d->photometric == PHOTOMETRIC_LOGLUV;
    if (logarithmic)
        TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &d->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &d->height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &d->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &d->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &d->sample.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &d->sample.format);
    if (!lm_tiff_sample_is_known(d->sample) || d->samples > MOST_SAMPLES)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%d samples of %d bits in format %d are not a picture; save it as RGB",
                       d->samples, d->sample.bits, d->sample.format);
    if (d->photometric == PHOTOMETRIC_PALETTE &&
        (d->sample.bits > 16 ||
         !TIFFGetField(tiff, TIFFTAG_COLORMAP, &d->palette[0], &d->palette[1], &d->palette[2])))
        return LM_FAIL_DAMAGED(err, "it has no palette");
    describe_channels(tiff, d);
    d->rendered = d->photometric > PHOTOMETRIC_PALETTE && !logarithmic;
    if (d->rendered) {
        d->sample = (lm_tiff_sample){8, SAMPLEFORMAT_UINT};
        d->channels = 3;
    }
    return LM_OK;
}

static lm_colour_tags read_tags(TIFF *tiff, const description *d) {
    lm_colour_tags tags = {0};
    uint32_t size;
    const float *primaries, *white;
    if (d->photometric == PHOTOMETRIC_LOGLUV)
        tags.primaries = lm_primaries_xyz;
    else if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &tags.profile))
        tags.profile_size = size;
    else if (TIFFGetField(tiff, TIFFTAG_PRIMARYCHROMATICITIES, &primaries) &&
             TIFFGetField(tiff, TIFFTAG_WHITEPOINT, &white))
        for (int i = 0; i < 8; i++)
            tags.primaries.xy[i / 2][i % 2] = i < 6 ? primaries[i] : white[i - 6];
    return tags;
}

/* Whether codes can go straight through the curves, as those of cameras and scanners can. */
static bool is_plain(const description *d) {
    return d->sample.format == SAMPLEFORMAT_UINT && (d->sample.bits == 8 || d->sample.bits == 16) &&
           d->planar == PLANARCONFIG_CONTIG && !d->associated &&
           (d->photometric == PHOTOMETRIC_RGB || d->photometric == PHOTOMETRIC_MINISBLACK);
}

static void read_row(const description *d, const lm_code_reader *reader, const uint8_t *row,
                     int plane, size_t count, const lm_image *image, float *to) {
    if (is_plain(d)) {
        lm_code_reader_expand(reader, row, d->samples, count, image, to);
        return;
    }
    bool separate = d->planar == PLANARCONFIG_SEPARATE;
    for (int c = 0; c < image->channels; c++) {
        int sample = d->palette[0] ? c / 3 : c;
        if (!separate || sample == plane)
            lm_tiff_samples_read(d->sample, row, separate ? 0 : (size_t)sample,
                                 separate ? 1 : d->samples, count, to + c, (size_t)image->channels);
    }
}

/* A block is a tile or a strip, of one plane or of all. */
static lm_status read_blocks(lm_tiff_stream *stream, const description *d,
                             const lm_code_reader *reader, lm_image *image, lm_error *err) {
    TIFF *tiff = stream->tiff;
    bool tiled = TIFFIsTiled(tiff);
    uint32_t width = d->width, height = d->height;
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    TIFFGetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &height);
    height = tiled ? height : LM_MIN(height, d->height);
    LM_TRY(lm_codec_check_size(&(lm_bytes){stream->data, stream->size}, width, height, err));
    tmsize_t row_size = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    LM_AUTO_FREE uint8_t *block = lm_alloc(height, (size_t)row_size);
    if (!block)
        return LM_FAIL_MEMORY(err);
    int planes = d->planar == PLANARCONFIG_SEPARATE ? d->channels : 1;
    uint32_t index = 0;
    for (int plane = 0; plane < planes; plane++)
        for (uint32_t top = 0; top < d->height; top += height)
            for (uint32_t left = 0; left < d->width; left += width, index++) {
                uint32_t rows = LM_MIN(height, d->height - top);
                tmsize_t got = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                    tiff, index, block, height * row_size);
                if (got <= 0 || got < rows * row_size)
                    return LM_FAIL_DAMAGED(err, stream->complaint);
                for (uint32_t y = 0; y < rows; y++)
                    read_row(d, reader, block + y * row_size, plane, LM_MIN(width, d->width - left),
                             image, lm_image_at(image, (int)left, (int)(top + y)));
            }
    return LM_OK;
}

static lm_status read_rendered(lm_tiff_stream *stream, const lm_code_reader *reader,
                               lm_image *image, lm_error *err) {
    LM_AUTO_FREE uint32_t *codes = lm_alloc(lm_image_area(image), sizeof *codes);
    if (!codes)
        return LM_FAIL_MEMORY(err);
    /* libtiff knows only four of the eight orientations, so it is given none to apply. */
    TIFFSetField(stream->tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    if (!TIFFReadRGBAImageOriented(stream->tiff, (uint32_t)image->width, (uint32_t)image->height,
                                   codes, ORIENTATION_TOPLEFT, true))
        return LM_FAIL_DAMAGED(err, stream->complaint);
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        TIFFSwabArrayOfLong(codes, (tmsize_t)lm_image_area(image));
    lm_code_reader_expand(reader, codes, 4, lm_image_area(image), image, image->pixels);
    return LM_OK;
}

/* Turns samples into colour codes. Writers multiply the codes by alpha, not the light, so that is
 * undone before the curve. */
static void interpret(const description *d, bool divide, lm_image *image) {
    const int colours = lm_colour_channels(image->channels);
    const float top = (float)(ldexp(1, d->sample.bits) - 1);
    float *end = image->pixels + lm_image_values(image);
    for (float *pixel = image->pixels; pixel < end; pixel += image->channels)
        for (int c = 0; c < colours; c++) {
            if (d->palette[0])
                pixel[c] =
                    d->palette[c][lrintf(LM_CLAMP(pixel[c], 0, 1) * top)] / (float)UINT16_MAX;
            if (d->photometric == PHOTOMETRIC_MINISWHITE)
                pixel[c] = 1 - pixel[c];
            if (divide && pixel[colours] > 0)
                pixel[c] = LM_MIN(pixel[c] / pixel[colours], 1);
        }
}

lm_status lm_tiff_decode(const lm_bytes *file, const lm_read_options *options, lm_picture *picture,
                         lm_error *err) {
    LM_AUTO(lm_tiff_stream) stream = {file->data, file->size};
    if (!lm_tiff_stream_open(&stream))
        return LM_FAIL_DAMAGED(err, stream.complaint);
    description d;
    LM_TRY(describe(stream.tiff, &d, err));
    uint16_t orientation = ORIENTATION_TOPLEFT;
    TIFFGetField(stream.tiff, TIFFTAG_ORIENTATION, &orientation);
    lm_image *image = &picture->image;
    LM_TRY(lm_codec_create(file, options, d.width, d.height, d.channels + (d.palette[0] ? 2 : 0),
                           image, err));
    picture->bits = is_float(&d) ? 0 : d.sample.bits;
    picture->premultiplied = d.associated && (is_float(&d) || options->data);

    /* Floats have no curve to declare, but keep their primaries. */
    lm_read_options colour = is_float(&d) ? (lm_read_options){.data = options->data} : *options;
    lm_colour_tags tags = read_tags(stream.tiff, &d);
    bool small = is_float(&d) || d.rendered || (is_plain(&d) && d.sample.bits == 8);
    LM_AUTO(lm_code_reader) reader = {0};
    LM_TRY(lm_code_reader_create(&reader, small ? 8 : 16, image->channels, &tags, &colour, err));
    picture->curve = is_float(&d) ? LM_CURVE_LINEAR : reader.curve;
    LM_TRY(d.rendered ? read_rendered(&stream, &reader, image, err)
                      : read_blocks(&stream, &d, &reader, image, err));
    if (stream.incomplete)
        return LM_FAIL_DAMAGED(err, stream.complaint);

    bool divide = d.associated && !picture->premultiplied && image->channels % 2 == 0;
    if (divide || d.palette[0] || d.photometric == PHOTOMETRIC_MINISWHITE)
        interpret(&d, divide, image);
    if (!is_float(&d) && !d.rendered && !is_plain(&d))
        lm_code_reader_apply(&reader, image);
    lm_code_reader_finish(&reader, image);
    return lm_codec_orient(image, orientation, err);
}

static bool lies_ready(TIFF *tiff, const description *d) {
    uint16_t compression = COMPRESSION_NONE, orientation = ORIENTATION_TOPLEFT, fill;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_FILLORDER, &fill);
    return is_plain(d) && d->sample.bits == 16 && compression == COMPRESSION_NONE &&
           orientation == ORIENTATION_TOPLEFT && fill == FILLORDER_MSB2LSB && !TIFFIsTiled(tiff) &&
           !TIFFIsByteSwapped(tiff);
}

/* NULL if a row is not whole and aligned. */
static const uint16_t **find_rows(const lm_tiff_stream *stream, const description *d) {
    uint32_t strip_rows = d->height;
    TIFFGetField(stream->tiff, TIFFTAG_ROWSPERSTRIP, &strip_rows);
    uint64_t row_size = sizeof(uint16_t) * d->width * d->samples;
    const uint16_t **rows = lm_alloc(d->height, sizeof *rows);
    for (uint32_t y = 0; rows && y < d->height; y++) {
        uint64_t start = TIFFGetStrileOffset(stream->tiff, y / strip_rows);
        uint64_t end = (y % strip_rows + 1) * row_size;
        if (!start || start % 2 || start > stream->size || end > stream->size - start ||
            end > TIFFGetStrileByteCount(stream->tiff, y / strip_rows)) {
            free(rows);
            return NULL;
        }
        rows[y] = (const uint16_t *)(stream->data + start + end - row_size);
    }
    return rows;
}

void lm_tiff_rows_free(lm_tiff_rows *found) {
    free(found->rows);
    lm_code_reader_free(&found->reader);
    *found = (lm_tiff_rows){0};
}

bool lm_tiff_rows_find(const lm_bytes *file, lm_transfer transfer, lm_tiff_rows *found) {
    LM_AUTO(lm_tiff_stream) stream = {file->data, file->size};
    description d;
    lm_error unused;
    *found = (lm_tiff_rows){0};
    if (!lm_tiff_stream_open(&stream) || describe(stream.tiff, &d, &unused) ||
        !lies_ready(stream.tiff, &d) || lm_image_check_size(d.width, d.height, &unused))
        return false;
    *found = (lm_tiff_rows){{(int)d.width, (int)d.height},
                            d.samples,
                            lm_colour_channels(d.channels),
                            find_rows(&stream, &d)};
    lm_colour_tags tags = read_tags(stream.tiff, &d);
    if (found->rows && !stream.incomplete &&
        !lm_code_reader_create(&found->reader, 16, found->colours, &tags,
                               &(lm_read_options){transfer}, &unused) &&
        !found->reader.transform)
        return true;
    lm_tiff_rows_free(found);
    return false;
}

static void write_tags(TIFF *tiff, const lm_image *image, int bits, bool premultiplied) {
    uint16_t alpha = premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->height);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 1);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, bits == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 image->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (image->channels % 2 == 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
}

static lm_status write_samples(const char *path, const lm_image *shape, void *samples, int bits,
                               bool premultiplied, lm_error *err) {
    enum { ROOM_FOR_TAGS = 1024, ROOM_A_STRIP = 16 };
    size_t row_size = (size_t)shape->width * shape->channels * bits / 8;
    size_t capacity = ROOM_FOR_TAGS + (size_t)ROOM_A_STRIP * shape->height;
    LM_AUTO_FREE uint8_t *tags = lm_alloc_zeroed(capacity, 1);
    LM_AUTO(lm_tiff_stream) stream = {tags, 0, capacity, row_size * shape->height};
    if (!samples || !tags || !lm_tiff_stream_open(&stream))
        return LM_FAIL_MEMORY(err);
    write_tags(stream.tiff, shape, bits, premultiplied);
    for (int y = 0; y < shape->height; y++)
        if (TIFFWriteRawStrip(stream.tiff, (uint32_t)y, (uint8_t *)samples + y * row_size,
                              (tmsize_t)row_size) < 0)
            return LM_FAIL_MEMORY(err);
    if (!TIFFFlush(stream.tiff))
        return LM_FAIL_MEMORY(err);
    const size_t header = stream.gap_start;
    const lm_bytes parts[] = {{tags, header},
                              {samples, stream.gap_size},
                              {tags + header, stream.size - stream.gap_size - header}};
    return lm_file_write_parts(path, parts, LM_COUNT(parts), err);
}

lm_status lm_tiff_write(const char *path, const lm_image *image, const lm_write_options *options,
                        lm_error *err) {
    int bits = options->bits ? options->bits : 32;
    LM_AUTO_FREE void *codes = bits < 32 ? lm_codes_create(image, bits, options->data) : NULL;
    return write_samples(path, image, bits < 32 ? codes : image->pixels, bits,
                         options->premultiplied, err);
}

lm_status lm_tiff_write_grey(const char *path, uint16_t *codes, lm_size size, lm_error *err) {
    return write_samples(path, &(lm_image){size.width, size.height, 1}, codes, 16, false, err);
}

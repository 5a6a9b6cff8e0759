/* JPEG, through libjpeg-turbo. */
#include "formats/jpeg.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "formats/codec.h"
#include "formats/codes.h"

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf exit;
    char message[JMSG_LENGTH_MAX];
} failure;

static void on_error(j_common_ptr jpeg) {
    failure *f = (failure *)jpeg->err;
    f->manager.format_message(jpeg, f->message);
    longjmp(f->exit, 1);
}

/* Where data is missing libjpeg only warns, and paints grey. These four warnings alone leave the
 * pixels right, and cameras cause them. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static struct jpeg_error_mgr *catch_errors(failure *f) {
    jpeg_std_error(&f->manager);
    f->manager.error_exit = on_error;
    f->manager.emit_message = on_message;
    return &f->manager;
}

/* Everything that must outlive a jump out of libjpeg. */
typedef struct {
    struct jpeg_decompress_struct jpeg;
    failure failed;
    JOCTET *profile;
    uint8_t *strips;
    lm_code_reader reader;
} reading;

static int orientation_of(j_decompress_ptr jpeg) {
    static const char name[] = "Exif\0";
    for (jpeg_saved_marker_ptr m = jpeg->marker_list; m; m = m->next)
        if (m->data_length > sizeof name && memcmp(m->data, name, sizeof name) == 0)
            return lm_codec_exif_orientation(m->data + sizeof name, m->data_length - sizeof name);
    return 1;
}

/* After the last row it also checks the file's end. False if libjpeg gave up. */
static bool read_strip(reading *r, uint8_t *codes, size_t row_bytes, int rows) {
    if (setjmp(r->failed.exit))
        return false;
    for (int y = 0; y < rows; y++)
        jpeg_read_scanlines(&r->jpeg, &(JSAMPROW){codes + y * row_bytes}, 1);
    if (r->jpeg.output_scanline == r->jpeg.output_height)
        jpeg_finish_decompress(&r->jpeg);
    return true;
}

/* Making light of the codes takes as long as decoding them, so a second thread follows behind. */
static lm_status read_rows(reading *r, int threads, lm_image *image, lm_error *err) {
    const size_t row_bytes = (size_t)image->width * image->channels;
    const int rows = (int)LM_MAX((1 << 20) / row_bytes, 1), height = image->height;
    const size_t strip_bytes = rows * row_bytes;
    if (!(r->strips = lm_alloc(height > rows ? 2 * rows : height, row_bytes)))
        return LM_FAIL_MEMORY(err);
    bool sound = true;
    for (int top = 0, k = 0; top < height + rows && sound; top += rows, k = !k) {
#pragma omp parallel for num_threads(2) if (threads > 1 && height > 2 * rows)
        for (int job = 0; job < 2; job++)
            if (job == 0 && top < height)
                sound = read_strip(r, r->strips + k * strip_bytes, row_bytes,
                                   LM_MIN(rows, height - top));
            else if (job == 1 && top > 0)
                lm_code_reader_expand(&r->reader, r->strips + !k * strip_bytes, image->channels,
                                      (size_t)image->width * LM_MIN(rows, height - top + rows),
                                      image, lm_image_row(image, top - rows));
    }
    return sound ? LM_OK : LM_FAIL_DAMAGED(err, r->failed.message);
}

static lm_status read_picture(reading *r, const lm_bytes *file, const lm_read_options *options,
                              lm_image *image, lm_error *err) {
    j_decompress_ptr jpeg = &r->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file->data, file->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX); /* Exif */
    jpeg_save_markers(jpeg, JPEG_APP0 + 2, UINT16_MAX); /* ICC */
    jpeg_read_header(jpeg, TRUE);
    int channels = jpeg->num_components, orientation = orientation_of(jpeg);
    if (channels != 1 && channels != 3)
        return LM_FAIL(err, LM_BAD_DATA, "it holds inks, not light; convert it from CMYK to RGB");
    unsigned profile_size = 0;
    jpeg_read_icc_profile(jpeg, &r->profile, &profile_size);
    lm_colour_tags tags = {.profile = r->profile, .profile_size = profile_size};
    LM_TRY(lm_codec_create(file, options, jpeg->image_width, jpeg->image_height, channels, image,
                           err));
    LM_TRY(lm_code_reader_create(&r->reader, 8, channels, &tags, options, err));
    jpeg_start_decompress(jpeg);
    LM_TRY(read_rows(r, options->threads, image, err));
    lm_code_reader_finish(&r->reader, image);
    return lm_codec_orient(image, orientation, err);
}

static lm_status read_guarded(reading *r, const lm_bytes *file, const lm_read_options *options,
                              lm_image *image, lm_error *err) {
    r->jpeg.err = catch_errors(&r->failed);
    if (setjmp(r->failed.exit))
        return LM_FAIL_DAMAGED(err, r->failed.message);
    return read_picture(r, file, options, image, err);
}

lm_status lm_jpeg_decode(const lm_bytes *file, const lm_read_options *options, lm_picture *picture,
                         lm_error *err) {
    reading r = {0};
    picture->bits = 8;
    lm_status status = read_guarded(&r, file, options, &picture->image, err);
    picture->curve = r.reader.curve;
    jpeg_destroy_decompress(&r.jpeg);
    lm_code_reader_free(&r.reader);
    free(r.profile);
    free(r.strips);
    return status;
}

/* False if libjpeg gave up. */
static bool compress(j_compress_ptr jpeg, failure *failed, const uint8_t *codes, lm_size size,
                     int channels, int quality, FILE *stream) {
    jpeg->err = catch_errors(failed);
    if (setjmp(failed->exit))
        return false;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, stream);
    jpeg->image_width = (JDIMENSION)size.width;
    jpeg->image_height = (JDIMENSION)size.height;
    jpeg->input_components = channels;
    jpeg->in_color_space = channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    /* Colour keeps its full resolution. */
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < (size_t)size.height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)codes + y * size.width * channels}, 1);
    jpeg_finish_compress(jpeg);
    return true;
}

lm_status lm_jpeg_encode(const uint8_t *codes, lm_size size, int channels, int quality,
                         lm_bytes *file, lm_error *err) {
    LM_AUTO_FREE char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    if (!stream)
        return LM_FAIL_MEMORY(err);
    struct jpeg_compress_struct jpeg = {0};
    failure failed;
    bool compressed = compress(&jpeg, &failed, codes, size, channels, quality, stream);
    jpeg_destroy_compress(&jpeg);
    if (fclose(stream) != 0)
        return LM_FAIL_MEMORY(err);
    if (!compressed)
        return LM_FAIL(err, LM_BAD_DATA, "%s; write a PNG instead", failed.message);
    *file = (lm_bytes){lm_alloc(length, 1), length};
    if (!file->data)
        return LM_FAIL_MEMORY(err);
    memcpy(file->data, bytes, length);
    return LM_OK;
}

/* False if libjpeg gave up. */
static bool find_tables(j_compress_ptr jpeg, failure *failed, int quality, lm_jpeg_tables *tables) {
    jpeg->err = catch_errors(failed);
    if (setjmp(failed->exit))
        return false;
    jpeg_create_compress(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    for (int t = 0; t < 2; t++)
        for (int i = 0; i < DCTSIZE2; i++)
            tables->steps[t][i] = jpeg->quant_tbl_ptrs[t]->quantval[i];
    return true;
}

lm_status lm_jpeg_degrade(uint8_t *codes, lm_size size, int quality, float *scratch,
                          lm_error *err) {
    struct jpeg_compress_struct jpeg = {0};
    failure failed;
    lm_jpeg_tables tables;
    bool found = find_tables(&jpeg, &failed, quality, &tables);
    jpeg_destroy_compress(&jpeg);
    if (!found)
        return LM_FAIL_MEMORY(err);
    lm_jpeg_kernels_get()->degrade(codes, size, &tables, scratch);
    return LM_OK;
}

lm_status lm_jpeg_write(const char *path, const lm_image *image, const lm_write_options *options,
                        lm_error *err) {
    enum { QUALITY = 95 };
    LM_AUTO_FREE uint8_t *codes = lm_codes_create(image, 8, options->data);
    if (!codes)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_bytes) file = {0};
    lm_status status = lm_jpeg_encode(codes, (lm_size){image->width, image->height},
                                      image->channels, QUALITY, &file, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    return status ? status : lm_file_write(path, file.data, file.size, err);
}

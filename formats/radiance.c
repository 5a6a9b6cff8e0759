/* Radiance pictures: three 8-bit mantissas and a shared exponent a pixel. A mantissa is taken as it
 * stands, with no half step added, as OpenCV and OpenImageIO take it. */
#include <stdio.h>
#include <string.h>

#include "core/primaries.h"
#include "core/text.h"
#include "core/vector.h"
#include "formats/codec.h"
#include "formats/radiance_pixels.h"

/* A row is held as four planes of `width` bytes. Only rows of these widths may be coded by plane.
 * A count above LONGEST_COPY announces a run. */
enum { NARROWEST_CODED = 8, WIDEST_CODED = 0x7fff, LONGEST_COPY = 128, LONGEST_RUN = 127 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

typedef struct {
    int width, height, orientation; /* the size is as stored, before orientation */
    double applied[3];              /* what the pixels have been multiplied by */
    lm_primaries primaries;
    bool xyz;
} header;

/* Whether the line is `key` and then `count` numbers. */
static bool read_numbers(const char *line, const char *key, double *numbers, int count) {
    if (strncmp(line, key, strlen(key)) != 0)
        return false;
    line += strlen(key);
    for (int i = 0; i < count; i++)
        if (!lm_text_number(&line, &numbers[i]))
            return false;
    return true;
}

static void read_variable(const char *line, header *h) {
    static const double radiance_own[8] = {0.64, 0.33, 0.29, 0.6, 0.15, 0.06, 0.333, 0.333};
    double numbers[8];
    bool exposure = read_numbers(line, "EXPOSURE=", numbers, 1);
    if (exposure || read_numbers(line, "COLORCORR=", numbers, 3)) {
        for (int c = 0; c < 3; c++)
            if (numbers[exposure ? 0 : c] > 0)
                h->applied[c] *= numbers[exposure ? 0 : c];
    } else if (read_numbers(line, "PRIMARIES=", numbers, 8)) {
        /* Stating the format's default changes nothing: it is read as Rec. 709 either way. */
        for (int i = 0; i < 8; i++)
            if (fabs(numbers[i] - radiance_own[i]) > 1e-3)
                memcpy(h->primaries.xy, numbers, sizeof numbers);
    } else if (strncmp(line, "FORMAT=", strlen("FORMAT=")) == 0) {
        h->xyz = strstr(line, "xyze") != NULL;
    }
}

/* "-Y 512 +X 1024" is the usual order: rows from the top, each from the left. */
static bool read_resolution(const char *line, header *h) {
    static const char *const orders[] = {"-Y+X", "-Y-X", "+Y-X", "+Y+X",
                                         "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    char order[5] = "";
    for (int i = 0; i < 2; i++) {
        double count;
        line += strspn(line, " \t");
        if (!line[0] || !line[1])
            return false;
        memcpy(order + 2 * i, line, 2);
        line += 2;
        if (!lm_text_number(&line, &count) || count < 0 || count > INT32_MAX)
            return false;
        *(i ? &h->width : &h->height) = (int)count;
    }
    for (size_t i = 0; i < LM_COUNT(orders); i++)
        if (strcmp(order, orders[i]) == 0)
            h->orientation = (int)i + 1;
    return h->orientation != 0;
}

static bool read_header(cursor *in, header *h) {
    *h = (header){.applied = {1, 1, 1}};
    for (const uint8_t *end; (end = memchr(in->at, '\n', (size_t)(in->end - in->at)));) {
        char line[256] = "";
        memcpy(line, in->at, LM_MIN((size_t)(end - in->at), sizeof line - 1));
        in->at = end + 1;
        if (read_resolution(line, h))
            return true;
        read_variable(line, h);
    }
    return false;
}

/* Copies and fills go in whole blocks, which the slack after the file and the planes allows. */
static bool read_plane(cursor *in, uint8_t *to, int width) {
    enum { BLOCK = 32 };
    const uint8_t *at = in->at;
    for (const uint8_t *end = to + width; to < end;) {
        bool run = *at > LONGEST_COPY;
        int count = run ? *at - LONGEST_COPY : *at, stored = run ? 1 : count;
        if (count == 0 || count > end - to || stored >= in->end - at)
            return false;
        for (int i = 0; i < count; i += BLOCK)
            if (run)
                memset(to + i, at[1], BLOCK);
            else
                memcpy(to + i, at + 1 + i, BLOCK);
        at += 1 + stored;
        to += count;
    }
    in->at = at;
    return true;
}

/* Whole pixels. In the original run-length scheme, mantissas of 1, 1, 1 repeat the last pixel, and
 * each such marker in a row is a higher digit of the count. */
static bool read_pixels(cursor *in, uint8_t *planes, int width) {
    for (int x = 0, shift = 0; x < width; in->at += 4) {
        const uint8_t *pixel = in->at;
        if (in->end - pixel < 4 || shift > 16)
            return false;
        bool repeat = x > 0 && pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        int count = repeat ? pixel[3] << shift : 1;
        if (count > width - x)
            return false;
        for (int c = 0; c < 4; c++) {
            uint8_t *to = planes + c * width + x;
            if (repeat)
                memset(to, to[-1], (size_t)count);
            else
                *to = pixel[c];
        }
        x += count;
        shift = repeat ? shift + 8 : 0;
    }
    return true;
}

static bool is_codable(int width) {
    return width >= NARROWEST_CODED && width <= WIDEST_CODED;
}

static bool read_row(cursor *in, uint8_t *planes, int width) {
    const uint8_t *mark = in->at;
    if (!is_codable(width) || in->end - mark < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] > 127)
        return read_pixels(in, planes, width);
    in->at += 4;
    for (int c = 0; c < 4; c++)
        if (!read_plane(in, planes + c * width, width))
            return false;
    return (mark[2] << 8 | mark[3]) == width;
}

/* Each store spills one float, into the next pixel or the image's slack. */
static void join_row(const uint8_t *planes, int width, const lm_v4 steps[256], float *row) {
    typedef int32_t whole_pixel __attribute__((vector_size(sizeof(lm_v4))));
    for (int x = 0; x < width; x++) {
        whole_pixel mantissas = {planes[x], planes[width + x], planes[2 * width + x]};
        lm_v4_store(row + 3 * x,
                    __builtin_convertvector(mantissas, lm_v4) * steps[planes[3 * width + x]]);
    }
}

lm_status lm_radiance_decode(const lm_bytes *file, const lm_read_options *options,
                             lm_picture *picture, lm_error *err) {
    cursor in = {file->data, file->data + file->size};
    header h;
    if (!read_header(&in, &h))
        return LM_FAIL_DAMAGED(err, "its header gives no size");
    lm_image *image = &picture->image;
    LM_TRY(lm_codec_create(file, options, h.width, h.height, 3, image, err));
    LM_AUTO_FREE uint8_t *planes = lm_alloc((size_t)h.width, 4);
    if (!planes)
        return LM_FAIL_MEMORY(err);
    lm_v4 steps[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        for (int c = 0; c < 3; c++)
            steps[exponent][c] = (float)ldexp(1 / h.applied[c], exponent - LM_RADIANCE_BIAS);

    for (int y = 0; y < h.height; y++) {
        if (!read_row(&in, planes, h.width))
            return LM_FAIL_DAMAGED(err, "a row is incomplete");
        join_row(planes, h.width, steps, lm_image_row(image, y));
    }
    lm_mat3 matrix = lm_primaries_matrix(h.xyz ? &lm_primaries_xyz : &h.primaries);
    if (!options->data)
        lm_primaries_convert(&matrix, image);
    return lm_codec_orient(image, h.orientation, err);
}

/* Looks for runs a word at a time, which misses a few short ones and is several times faster. */
static uint8_t *write_plane(const uint8_t *from, int width, uint8_t *to) {
    enum { WORD = 4 };
    for (int x = 0, count; x < width; x += count) {
        const uint8_t *at = from + x;
        int left = width - x;
        for (count = 0; count + WORD < LM_MIN(left, LONGEST_RUN); count += WORD)
            if (memcmp(at + count, at + count + 1, WORD) != 0)
                break;
        if (count++) {
            *to++ = (uint8_t)(LONGEST_COPY + count);
            *to++ = *at;
            continue;
        }
        for (count = WORD; count < LM_MIN(left, LONGEST_COPY); count += WORD)
            if (count + WORD < left && memcmp(at + count, at + count + 1, WORD) == 0)
                break;
        count = LM_MIN(count, left);
        *to++ = (uint8_t)count;
        to = mempcpy(to, at, (size_t)count);
    }
    return to;
}

lm_status lm_radiance_write(const char *path, const lm_image *image,
                            const lm_write_options *options, lm_error *err) {
    enum { HEADER_ROOM = 128 };
    (void)options;
    int width = image->width;
    size_t row_room = 4 + 4 * (size_t)(width + width / LONGEST_COPY + 1),
           stride = (size_t)width + LM_SLACK;
    LM_AUTO_FREE uint8_t *planes = lm_alloc(stride, 4);
    LM_AUTO_FREE uint8_t *file = lm_alloc(HEADER_ROOM + row_room * image->height, 1);
    if (!planes || !file)
        return LM_FAIL_MEMORY(err);
    uint8_t *to = file + snprintf((char *)file, HEADER_ROOM,
                                  "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n",
                                  image->height, width);
    for (int y = 0; y < image->height; y++) {
        lm_radiance_kernels_get()->split(image, y, planes, stride);
        if (is_codable(width)) {
            to = mempcpy(to, (uint8_t[]){2, 2, (uint8_t)(width >> 8), (uint8_t)width}, 4);
            for (int c = 0; c < 4; c++)
                to = write_plane(planes + c * stride, width, to);
        } else {
            for (int i = 0; i < 4 * width; i++)
                *to++ = planes[i % 4 * stride + i / 4];
        }
    }
    return lm_file_write(path, file, (size_t)(to - file), err);
}

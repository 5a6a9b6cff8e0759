/* Portable float maps: a line of text, then raw floats with the bottom row first. */
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "formats/codec.h"

enum { LITTLE_ENDIAN_HOST = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

/* Reads a word of the header as a number, after any white space and comments. */
static bool next_number(const char **cursor, double *number) {
    static const char spaces[] = " \t\r\n";
    const char *at = *cursor + strspn(*cursor, spaces);
    while (*at == '#') {
        at += strcspn(at, "\n");
        at += strspn(at, spaces);
    }
    char word[64] = "";
    size_t length = strcspn(at, spaces);
    if (length >= sizeof word)
        return false;
    const char *end = memcpy(word, at, length);
    *cursor = at + length;
    return lm_text_number(&end, number) && !*end;
}

static bool is_count(double number) {
    return number >= 0 && number <= INT32_MAX && number == (int)number;
}

lm_status lm_pfm_decode(const lm_bytes *file, const lm_read_options *options, lm_picture *picture,
                        lm_error *err) {
    const char *text = (const char *)file->data, *at = text + 2;
    double width, height, scale;
    if (!next_number(&at, &width) || !next_number(&at, &height) || !next_number(&at, &scale) ||
        !is_count(width) || !is_count(height) || scale == 0)
        return LM_FAIL_DAMAGED(err, "its header lacks a width, a height or a scale");
    LM_TRY(lm_image_check_size((int)width, (int)height, err));
    int channels = text[1] == 'F' ? 3 : 1;
    size_t row_size = (size_t)width * channels * sizeof(float), size = row_size * (size_t)height;
    /* One white space ends the header, unless the length shows that there is a longer line end. */
    size_t start = (size_t)(at - text) + 1, padding = strspn(at, " \t\r");
    if (at[padding] == '\n' && start + padding + size <= file->size)
        start += padding;
    if (start + size > file->size)
        return LM_FAIL_DAMAGED(err, "it ends before its last row");

    lm_image *image = &picture->image;
    LM_TRY(lm_codec_create(file, options, (int)width, (int)height, channels, image, err));
    for (int y = 0; y < image->height; y++)
        memcpy(lm_image_row(image, image->height - 1 - y), text + start + y * row_size, row_size);
    if ((scale < 0) != LITTLE_ENDIAN_HOST)
        for (size_t i = 0; i < lm_image_values(image); i++) {
            uint32_t word;
            memcpy(&word, image->pixels + i, sizeof word);
            word = __builtin_bswap32(word);
            memcpy(image->pixels + i, &word, sizeof word);
        }
    return LM_OK;
}

lm_status lm_pfm_write(const char *path, const lm_image *image, const lm_write_options *options,
                       lm_error *err) {
    (void)options;
    LM_AUTO_FREE lm_bytes *parts = lm_alloc((size_t)image->height + 1, sizeof *parts);
    if (!parts)
        return LM_FAIL_MEMORY(err);
    char header[64];
    snprintf(header, sizeof header, "P%c\n%d %d\n%s\n", image->channels == 3 ? 'F' : 'f',
             image->width, image->height, LITTLE_ENDIAN_HOST ? "-1.0" : "1.0");
    parts[0] = (lm_bytes){(uint8_t *)header, strlen(header)};
    for (int y = 0; y < image->height; y++)
        parts[image->height - y] = (lm_bytes){(uint8_t *)lm_image_row(image, y),
                                              sizeof(float) * image->width * image->channels};
    return lm_file_write_parts(path, parts, image->height + 1, err);
}

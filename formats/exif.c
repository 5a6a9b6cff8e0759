#include "formats/exif.h"

#include <string.h>

#include "formats/codec.h"

enum { HEADER = 8, ENTRY = 12, TYPE_AT = 2, VALUE_AT = 8, SHORT = 3, RATIONAL = 5 };
enum {
    ORIENTATION = 274,
    SECONDS = 33434,
    APERTURE = 33437,
    DETAILS = 34665,
    ISO = 34855,
    FOCAL_35MM = 41989
};

/* It starts as a TIFF does. */
typedef struct {
    const uint8_t *data;
    size_t size;
} block;

/* 0 beyond the block. */
static size_t number(block exif, size_t at, size_t length) {
    size_t value = 0;
    for (size_t i = 0; i < length && exif.size >= HEADER && at + length <= exif.size; i++)
        value = value << 8 | exif.data[at + (exif.data[0] == 'M' ? i : length - 1 - i)];
    return value;
}

/* A tag's first value, or 0. */
static double find(block exif, size_t directory, size_t tag) {
    size_t entries = directory ? number(exif, directory, 2) : 0;
    for (size_t at = directory + 2; entries-- && at + ENTRY <= exif.size; at += ENTRY) {
        if (number(exif, at, 2) != tag)
            continue;
        size_t type = number(exif, at + TYPE_AT, 2);
        size_t value = number(exif, at + VALUE_AT, type == SHORT ? 2 : 4);
        if (type != RATIONAL)
            return (double)value;
        size_t divisor = number(exif, value + 4, 4);
        return divisor ? (double)number(exif, value, 4) / (double)divisor : 0;
    }
    return 0;
}

int lm_codec_exif_orientation(const uint8_t *exif, size_t size) {
    block all = {exif, size};
    double orientation = find(all, number(all, 4, 4), ORIENTATION);
    return orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
}

lm_exif lm_exif_of(const lm_bytes *file) {
    static const char name[] = "Exif\0";
    const uint8_t *data = file->data;
    if (file->size < 2 || data[0] != 0xff || data[1] != 0xd8)
        return (lm_exif){0};
    /* The segments that applications add come first, each with a marker and a length. */
    for (size_t at = 2, length; at + 4 < file->size && data[at] == 0xff && data[at + 1] >= 0xe0;
         at += 2 + length) {
        length = (size_t)data[at + 2] << 8 | data[at + 3];
        if (length < 2 + sizeof name || at + 2 + length > file->size ||
            memcmp(data + at + 4, name, sizeof name) != 0)
            continue;
        block exif = {data + at + 4 + sizeof name, length - 2 - sizeof name};
        size_t details = (size_t)find(exif, number(exif, 4, 4), DETAILS);
        double light = find(exif, details, SECONDS) * find(exif, details, ISO),
               stop = find(exif, details, APERTURE);
        return (lm_exif){stop > 0 ? light / (stop * stop) : 0, find(exif, details, FOCAL_35MM)};
    }
    return (lm_exif){0};
}

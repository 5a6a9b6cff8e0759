/* Integer codes to linear Rec. 709 and back: the curves, primaries and ICC profiles that PNG, JPEG
 * and TIFF files are tagged with. Codes are uint8 up to 8 bits and uint16 above. */
#ifndef LM_FORMATS_CODES_H
#define LM_FORMATS_CODES_H

#include "core/primaries.h"
#include "formats/picture.h"

/* What a file says of its colour. Zeroed is sRGB. A profile overrules the rest. */
typedef struct {
    const void *profile;
    size_t profile_size;
    double gamma;
    lm_primaries primaries;
} lm_colour_tags;

typedef struct {
    int top;          /* the highest code */
    float *tables[4]; /* of red or grey, green, blue and alpha: the value of each code */
    lm_curve curve;
    lm_mat3 matrix;
    void *transform; /* stands in for the curves and the matrix, if the profile has none */
} lm_code_reader;

void lm_code_reader_free(lm_code_reader *reader);
/* For codes of 8 or 16 bits, in an image of `channels`. */
lm_status lm_code_reader_create(lm_code_reader *reader, int bits, int channels,
                                const lm_colour_tags *tags, const lm_read_options *options,
                                lm_error *err) LM_CHECKED;
/* Takes `count` pixels of `stored` codes each through the curves, into `image` from `to` on. */
void lm_code_reader_expand(const lm_code_reader *reader, const void *codes, int stored,
                           size_t count, const lm_image *image, float *to);
/* The same in place, for an image of codes of any depth that are scaled to 0..1. */
void lm_code_reader_apply(const lm_code_reader *reader, lm_image *image);
/* Changes the primaries of an image that has been through the curves. */
void lm_code_reader_finish(const lm_code_reader *reader, lm_image *image);

/* An image's clipped codes of 8 or 16 bits, to free(); or NULL. Alpha and data get no curve. */
void *lm_codes_create(const lm_image *image, int bits, bool data);

#endif

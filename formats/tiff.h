/* Uncompressed 16-bit TIFFs, read and written with no copy of their pixels. */
#ifndef LM_FORMATS_TIFF_H
#define LM_FORMATS_TIFF_H

#include "formats/codes.h"

/* Borrows the file's bytes. */
typedef struct {
    lm_size size;
    int samples, colours; /* the codes of a pixel, of which the first 1 or 3 are its colour */
    const uint16_t **rows;
    lm_code_reader reader;
} lm_tiff_rows;

/* False for any other file, or a damaged one: decode that, which also says what is wrong. */
bool lm_tiff_rows_find(const lm_bytes *file, lm_transfer transfer, lm_tiff_rows *found);
void lm_tiff_rows_free(lm_tiff_rows *found);

/* Writes 16-bit codes, unchanged. */
lm_status lm_tiff_write_grey(const char *path, uint16_t *codes, lm_size size,
                             lm_error *err) LM_CHECKED;

#endif

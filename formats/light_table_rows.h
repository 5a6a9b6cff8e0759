/* Rows of numbers and perhaps a name, as people and spreadsheets save them: with any separator,
 * decimal points or commas, comments, and a title, header or count above. */
#ifndef LM_FORMATS_LIGHT_TABLE_ROWS_H
#define LM_FORMATS_LIGHT_TABLE_ROWS_H

#include "formats/file.h"

typedef struct {
    int line;
    const char *image; /* NULL unless the row names a picture file */
    double values[3];
} lm_light_row;

/* Start it zeroed, and free it even if reading fails. */
typedef struct {
    int count;
    lm_light_row *rows;
    lm_bytes text;
} lm_light_rows;

typedef enum {
    LM_ROWS_OF_VECTORS, /* x y z */
    LM_ROWS_OF_COLOURS, /* r g b, or one number for all three */
    LM_ROWS_OF_IMAGES,  /* names alone */
} lm_row_kind;

lm_status lm_light_rows_read(const char *path, lm_row_kind kind, lm_light_rows *rows,
                             lm_error *err) LM_CHECKED;
void lm_light_rows_free(lm_light_rows *rows);

#endif

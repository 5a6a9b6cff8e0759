/* A table of text as people and spreadsheets save it: UTF-8 or UTF-16, any line ends, cells parted
 * by tabs, semicolons, bars, commas or runs of blanks, and quoted as in RFC 4180. */
#ifndef LM_FORMATS_TABLE_H
#define LM_FORMATS_TABLE_H

#include <stdio.h>

#include "formats/file.h"

enum { LM_TABLE_MAX_BYTES = 64 << 20, LM_TABLE_MAX_COLUMNS = 1024 };

typedef struct {
    int line;  /* from 1 */
    int count; /* up to its last cell that is not empty; at least 1 */
    size_t first;
} lm_table_row;

/* Titles, comments and the header are rows like any other. Zeroed is empty. */
typedef struct {
    char separator;
    int count, columns;
    lm_table_row *rows;
    char *text, **cells;
} lm_table;

/* How much sense a reading makes. Only the content tells a separator from a cell's own commas. */
typedef int64_t lm_table_judge(void *context, const lm_table *table);

/* Keeps the reading that is judged best; of equals, the first in the order above. */
lm_status lm_table_read(const char *path, lm_table_judge *judge, void *context, lm_table *table,
                        lm_error *err) LM_CHECKED;
/* The same from text in any encoding that extends ASCII, which it changes. `path` is for errors. */
lm_status lm_table_parse(const char *path, char *text, lm_table_judge *judge, void *context,
                         lm_table *table, lm_error *err) LM_CHECKED;
void lm_table_free(lm_table *table);

/* Without its quotes and the blanks around it; "" where the row has no such cell. */
static inline const char *lm_table_cell(const lm_table *table, int row, int column) {
    const lm_table_row *r = &table->rows[row];
    return column >= 0 && column < r->count ? table->cells[r->first + column] : "";
}

/* Whether all of a cell is a finite number. Takes a decimal comma and a typeset minus. */
bool lm_table_number(const char *cell, double *value);

/* Writes a relative path as a cell. A leading "./" keeps an odd one from being read as a comment
 * here, or as a formula in a spreadsheet. */
void lm_table_print_path(FILE *stream, const char *path);

#endif

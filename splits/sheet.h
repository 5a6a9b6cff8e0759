/* A user's table or list of inputs: where its header is, and which column names the inputs. Both
 * are found from what the cells hold, so titles, and headings in any language, do no harm. */
#ifndef LM_SPLITS_SHEET_H
#define LM_SPLITS_SHEET_H

#include "formats/table.h"
#include "splits/names.h"
#include "splits/settings.h"

typedef enum {
    LM_COLUMN_OTHER,
    LM_COLUMN_NAME,
    LM_COLUMN_GROUP,
    LM_COLUMN_TAGS,
    LM_COLUMN_SPLIT
} lm_column_kind;

typedef struct {
    lm_table table;
    int header; /* its row, or -1 */
    int names;  /* the column */
    bool fits;  /* any cell names an input; if not, the two above mean nothing */
} lm_sheet;

/* Headings that `settings` mention count as known. */
lm_status lm_sheet_read(const char *path, const lm_names *names, const lm_rule_settings *settings,
                        lm_sheet *sheet, lm_error *err) LM_CHECKED;
void lm_sheet_free(lm_sheet *sheet);

/* "" if there is no header. */
const char *lm_sheet_heading(const lm_sheet *sheet, int column);
/* The name in a row; NULL for a title, the header, a comment or a row without one. */
const char *lm_sheet_name(const lm_sheet *sheet, int row);

/* Letter case does not matter, nor blanks and punctuation. */
bool lm_heading_is(const char *heading, const char *word);
lm_column_kind lm_heading_kind(const char *heading);

#endif

#include "formats/light_table_rows.h"

#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "formats/light_table.h"
#include "formats/picture.h"
#include "formats/table.h"
#include "formats/text_file.h"

enum { LARGEST = 4 << 20, MAX_CELLS = 16 };

#define BLANKS " \"'[]()"
#define SEPARATORS "\t;|"

static const struct {
    const char *columns, *expected;
} KINDS[] = {
    [LM_ROWS_OF_VECTORS] = {"xyz", "three numbers, x y z, and perhaps an image's name"},
    [LM_ROWS_OF_COLOURS] = {"rgb", "one number, or three for red, green and blue"},
    [LM_ROWS_OF_IMAGES] = {"", "an image's name"},
};

/* One line. Neighbouring words make one cell, whose value is NaN. */
typedef struct {
    int count, numbers;
    double cells[MAX_CELLS];
    char *image, *image_end;
} line_cells;

typedef struct {
    const char *path;
    lm_row_kind kind;
    int header_count, header[3]; /* cells in a header that names all three columns, and which */
    int numbers;                 /* in the first row */
    double promised, last_index; /* NaN until they are met */
} reader;

static double number_in(const char *word) {
    double value;
    return lm_table_number(word, &value) ? value : NAN;
}

static line_cells split_line(char *line, const char *gaps) {
    line_cells cut = {0};
    char *name = line;
    for (char *at = line + strspn(line, gaps); *at && cut.count < MAX_CELLS;) {
        char *end = at + strcspn(at, gaps), *next = end + strspn(end, gaps), kept = *end;
        *end = '\0';
        /* A spreadsheet's (0.5) is negative, and a program's is not. */
        bool bracketed = at > line && at[-1] == '(' && kept == ')';
        double value = bracketed ? NAN : number_in(at);
        bool picture = lm_picture_is_named(at);
        *end = kept;
        if (picture) /* Numbers within its name are no cells. */
            cut.image = name + strspn(name, " \"'"), cut.image_end = end;
        if (isnan(value) && cut.count > 0 && isnan(cut.cells[cut.count - 1]))
            cut.count--;
        cut.cells[cut.count++] = value;
        cut.numbers += !isnan(value);
        if (picture && cut.numbers < 3)
            cut.cells[0] = NAN, cut.count = 1, cut.numbers = 0;
        bool parted = strcspn(end, SEPARATORS ",") < (size_t)(next - end);
        if (parted || (cut.numbers == 3 && !isnan(value)))
            name = next;
        at = next;
    }
    return cut;
}

/* Commas are decimal where the line makes sense so; otherwise they part cells. */
static line_cells read_cells(char *line) {
    line_cells cut = split_line(line, BLANKS SEPARATORS);
    bool whole = cut.numbers >= 3 || cut.numbers == cut.count || strpbrk(line, SEPARATORS);
    return whole && cut.numbers ? cut : split_line(line, BLANKS SEPARATORS ",");
}

/* Learns the order of the columns from headings such as "X", "lx", "pos_x" and "x (cm)". */
static void read_header(reader *r, const char *line) {
    const char *columns = KINDS[r->kind].columns;
    const char *gaps = strpbrk(line, SEPARATORS ",") ? SEPARATORS "," : " ";
    int count = 0, found = 0, header[3] = {0};
    for (const char *at = line + strspn(line, "# "); *at; count++) {
        const char *end = at + strcspn(at, gaps), *word = at + strspn(at, " \"");
        size_t length = strcspn(word, BLANKS SEPARATORS ",");
        bool suffix = length == 1 || length == 2 || (length > 2 && word[length - 2] == '_');
        const char *column = suffix ? strchr(columns, lm_lower((uint8_t)word[length - 1])) : NULL;
        if (column)
            header[column - columns] = count, found |= 1 << (column - columns);
        at = end + strspn(end, gaps);
    }
    if (found == 7) {
        r->header_count = count;
        memcpy(r->header, header, sizeof header);
    }
}

/* False if the line is no row of this table. */
static bool take_values(reader *r, const line_cells *cut, double values[3]) {
    if (r->kind == LM_ROWS_OF_IMAGES)
        return cut->image;
    if (cut->count == r->header_count) {
        for (int i = 0; i < 3; i++)
            values[i] = cut->cells[r->header[i]];
        return !isnan(values[0] + values[1] + values[2]);
    }
    double numbers[MAX_CELLS];
    int count = 0;
    for (int i = 0; i < cut->count; i++)
        if (!isnan(cut->cells[i]))
            numbers[count++] = cut->cells[i];
    int wanted = r->kind == LM_ROWS_OF_COLOURS && count < 3 ? 1 : 3;
    bool indexed =
        count == wanted + 1 && numbers[0] == floor(numbers[0]) && !(numbers[0] <= r->last_index);
    bool prose = wanted == 1 && cut->count > count && !cut->image;
    if ((count != wanted && !indexed) || prose)
        return false;
    if (indexed)
        r->last_index = numbers[0];
    for (int i = 0; i < 3; i++)
        values[i] = numbers[indexed + i % wanted];
    return true;
}

static lm_status read_line(reader *r, char *line, int number, lm_light_rows *rows, lm_error *err) {
    line_cells cut = read_cells(line);
    bool comment = line[strspn(line, BLANKS)] == '#' && !cut.image;
    lm_light_row row = {.line = number, .image = cut.image};
    if (cut.count && !comment && take_values(r, &cut, row.values) &&
        (!rows->count || cut.numbers == r->numbers)) {
        if (rows->count == LM_LIGHT_TABLE_MAX_ROWS)
            return LM_FAIL(err, LM_BAD_DATA, "%s: more than %d lights; use fewer", r->path,
                           LM_LIGHT_TABLE_MAX_ROWS);
        if (cut.image)
            *cut.image_end = '\0';
        r->numbers = cut.numbers;
        rows->rows[rows->count++] = row;
    } else if (!rows->count && cut.count == 1 && cut.numbers == 1) {
        r->promised = cut.cells[0];
    } else if (!rows->count && !cut.image && cut.numbers < cut.count &&
               (comment || !r->header_count || !cut.numbers)) {
        read_header(r, line);
    } else if (cut.count && !comment) {
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s:%d: expected %s, the same in every row, but found '%.80s'; correct "
                       "this row, or name the columns in a header",
                       r->path, number, KINDS[r->kind].expected, line);
    }
    return LM_OK;
}

lm_status lm_light_rows_read(const char *path, lm_row_kind kind, lm_light_rows *rows,
                             lm_error *err) {
    LM_TRY(lm_text_file_read(path, LARGEST, &rows->text, err));
    rows->rows = lm_alloc(LM_LIGHT_TABLE_MAX_ROWS, sizeof *rows->rows);
    if (!rows->rows)
        return LM_FAIL_MEMORY(err);
    reader r = {.path = path, .kind = kind, .promised = NAN, .last_index = NAN};
    char *text = (char *)rows->text.data;
    for (int number = 1; *text; number++)
        LM_TRY(read_line(&r, lm_text_take_line(&text), number, rows, err));
    if (!rows->count)
        return LM_FAIL(err, LM_BAD_DATA, "%s: no rows; each should have %s", path,
                       KINDS[kind].expected);
    if (!isnan(r.promised) && r.promised != rows->count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it counts %g lights but has %d rows; correct the "
                       "count, or restore the rows",
                       path, r.promised, rows->count);
    return LM_OK;
}

void lm_light_rows_free(lm_light_rows *rows) {
    free(rows->rows);
    lm_bytes_free(&rows->text);
    *rows = (lm_light_rows){0};
}

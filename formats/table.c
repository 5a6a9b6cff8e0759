#include "formats/table.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "core/geometry.h"
#include "core/text.h"
#include "formats/text_file.h"

#define SEPARATORS "\t;|, "
#define BLANKS " \t\n"
#define NO_BREAK_SPACE "\xc2\xa0"
#define MINUS_SIGN "\xe2\x88\x92"

typedef struct {
    lm_table table;
    size_t row_capacity, cell_capacity, cell_count;
    const char *at;
    char *out;
    int line;
    /* The first fault, which counts only if this reading is the one chosen. */
    const char *fault;
    int fault_line;
} reading;

void lm_table_free(lm_table *table) {
    free(table->rows);
    free(table->text);
    free(table->cells);
    *table = (lm_table){0};
}

static void reading_free(reading *r) {
    lm_table_free(&r->table);
}

static void blame(reading *r, int line, const char *fault) {
    if (!r->fault)
        r->fault = fault, r->fault_line = line;
}

static bool ends_cell(const reading *r, char letter) {
    char separator = r->table.separator;
    return !letter || letter == '\n' || letter == separator || (separator == ' ' && letter == '\t');
}

static const char *skip_blanks(const reading *r, const char *at) {
    while (*at == ' ' || (*at == '\t' && r->table.separator != '\t'))
        at++;
    return at;
}

/* False, with nothing taken, unless the closing quote also ends the cell. */
static bool take_quoted(reading *r) {
    char *out = r->out;
    const char *at = r->at + 1;
    int lines = 0;
    for (; *at && (*at != '"' || at[1] == '"'); at += 1 + (*at == '"')) {
        lines += *at == '\n';
        *out++ = *at;
    }
    if (!*at)
        return false;
    at = ends_cell(r, at[1]) ? at + 1 : skip_blanks(r, at + 1);
    if (!ends_cell(r, *at))
        return false;
    r->at = at, r->out = out, r->line += lines;
    return true;
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

static char *take_cell(reading *r) {
    char *cell = r->out;
    r->at = skip_blanks(r, r->at);
    if (*r->at != '"' || !take_quoted(r))
        while (!ends_cell(r, *r->at))
            *r->out++ = *r->at++;
    *r->out++ = '\0';
    return trim(cell);
}

static lm_status take_row(reading *r, lm_error *err) {
    lm_table *table = &r->table;
    lm_table_row row = {r->line, 0, r->cell_count};
    int column = 0;
    do {
        char *cell = take_cell(r);
        if (*cell == '"' && !strchr(cell + 1, '"'))
            blame(r, r->line, "a quote is not closed; close it, or remove it");
        if (column == LM_TABLE_MAX_COLUMNS) {
            if (*cell)
                blame(r, r->line, "more than 1024 columns; remove those that are not needed");
            continue;
        }
        LM_TRY(
            lm_reserve(&table->cells, &r->cell_capacity, row.first + column + 1, sizeof cell, err));
        table->cells[row.first + column++] = cell;
        row.count = *cell ? column : row.count;
    } while (*r->at && *r->at++ != '\n');
    r->line++;
    if (!row.count)
        return LM_OK;
    LM_TRY(lm_reserve(&table->rows, &r->row_capacity, table->count + 1, sizeof row, err));
    table->rows[table->count++] = row;
    table->columns = LM_MAX(table->columns, row.count);
    r->cell_count += row.count;
    return LM_OK;
}

static lm_status take_rows(reading *r, lm_error *err) {
    if (!(r->out = r->table.text = lm_alloc(strlen(r->at) + 1, 1)))
        return LM_FAIL_MEMORY(err);
    while (*r->at)
        LM_TRY(take_row(r, err));
    return LM_OK;
}

/* Leaves each line ending in one '\n', with no byte-order mark and only plain spaces. */
static void clean_lines(char *text) {
    char *out = text;
    while (*text) {
        for (const char *line = lm_text_take_line(&text); *line; line++) {
            bool unbreakable = line[0] == NO_BREAK_SPACE[0] && line[1] == NO_BREAK_SPACE[1];
            *out++ = (char)(unbreakable ? ' ' : *line);
            line += unbreakable;
        }
        if (*text)
            *out++ = '\n';
    }
    *out = '\0';
}

lm_status lm_table_parse(const char *path, char *text, lm_table_judge *judge, void *context,
                         lm_table *table, lm_error *err) {
    clean_lines(text);
    LM_AUTO(reading) best = {0};
    int64_t best_sense = INT64_MIN;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        if (*separator != '\t' && !strchr(text, *separator))
            continue;
        LM_AUTO(reading) r = {.table.separator = *separator, .at = text, .line = 1};
        LM_TRY(take_rows(&r, err));
        int64_t sense = judge(context, &r.table);
        if (sense > best_sense) {
            reading worse = best;
            best = r, r = worse, best_sense = sense;
        }
    }
    if (best.fault)
        return LM_FAIL(err, LM_BAD_DATA, "%s:%d: %s", path, best.fault_line, best.fault);
    *table = best.table;
    best.table = (lm_table){0};
    return LM_OK;
}

static lm_status check_utf8(const char *path, const lm_bytes *text, lm_error *err) {
    int32_t code;
    int line = 1;
    for (const uint8_t *at = text->data, *end = at + text->size; at < end;) {
        ptrdiff_t length = *at < 0x80 ? 1 : utf8proc_iterate(at, end - at, &code);
        if (length < 0)
            return LM_FAIL(err, LM_BAD_DATA, "%s:%d: not text in UTF-8; save it as \"CSV UTF-8\"",
                           path, line);
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        at += length;
    }
    return LM_OK;
}

lm_status lm_table_read(const char *path, lm_table_judge *judge, void *context, lm_table *table,
                        lm_error *err) {
    LM_AUTO(lm_bytes) text = {0};
    LM_TRY(lm_text_file_read(path, LM_TABLE_MAX_BYTES, &text, err));
    LM_TRY(check_utf8(path, &text, err));
    return lm_table_parse(path, (char *)text.data, judge, context, table, err);
}

bool lm_table_number(const char *cell, double *value) {
    char plain[64], *out = plain;
    for (; *cell && out < plain + sizeof plain - 1; cell++)
        if (strncmp(cell, MINUS_SIGN, 3) == 0)
            *out++ = '-', cell += 2;
        else
            *out++ = (char)(*cell == ',' ? '.' : *cell);
    *out = '\0';
    const char *end = plain;
    return !*cell && lm_text_number(&end, value) && !*end;
}

void lm_table_print_path(FILE *stream, const char *path) {
    const char *quote = strpbrk(path, "\t\r\n\",;|") ? "\"" : "";
    fprintf(stream, "%s%s", quote, isalnum((unsigned char)*path) ? "" : "./");
    for (; *path; path++)
        fprintf(stream, *path == '"' ? "%c\"" : "%c", *path);
    fputs(quote, stream);
}

#include "splits/sheet.h"

#include <string.h>

#include "core/geometry.h"
#include "core/letters.h"

enum { MOST_TITLE_ROWS = 50 };

#define PUNCTUATION " _-#:."

static const char *const HEADINGS[][16] = {
    [LM_COLUMN_NAME] = {"file", "files", "filename", "filepath", "path", "name", "panorama",
                        "source", "image", "subject", "capture"},
    [LM_COLUMN_GROUP] = {"group", "groups", "groupid", "building", "buildingid", "person",
                         "personid", "scene", "sceneid", "place", "site", "location"},
    [LM_COLUMN_TAGS] = {"tag", "tags"},
    [LM_COLUMN_SPLIT] = {"split", "subset", "partition"},
};

bool lm_heading_is(const char *heading, const char *word) {
    for (;; heading++, word++) {
        heading += strspn(heading, PUNCTUATION);
        word += strspn(word, PUNCTUATION);
        if (lm_lower((unsigned char)*heading) != lm_lower((unsigned char)*word))
            return false;
        if (!*word)
            return true;
    }
}

lm_column_kind lm_heading_kind(const char *heading) {
    for (size_t kind = 0; kind < LM_COUNT(HEADINGS); kind++)
        for (const char *const *word = HEADINGS[kind]; *word; word++)
            if (lm_heading_is(heading, *word))
                return kind;
    return LM_COLUMN_OTHER;
}

typedef struct {
    const lm_names *names;
    const lm_rule_settings *settings;
} context;

static bool is_among(const char *heading, const lm_texts *words) {
    for (int i = 0; i < words->count; i++)
        if (lm_heading_is(heading, words->items[i]))
            return true;
    return false;
}

static int known_headings(const context *c, const lm_table *table, int row) {
    int known = 0;
    for (int column = 0; column < table->rows[row].count; column++) {
        const char *cell = lm_table_cell(table, row, column);
        known += lm_heading_kind(cell) || is_among(cell, &c->settings->group_by) ||
                 is_among(cell, &c->settings->stratify);
    }
    return known;
}

static bool is_comment(const lm_table *table, int row) {
    return *lm_table_cell(table, row, 0) == '#';
}

/* A file may well be called "scene", so a heading does not count as an input's name. */
static bool is_data(const context *c, const lm_table *table, int row) {
    int count = is_comment(table, row) ? 0 : table->rows[row].count;
    for (int column = 0; column < count; column++) {
        const char *cell = lm_table_cell(table, row, column);
        if ((count == 1 || !lm_heading_kind(cell)) &&
            (lm_names_know(c->names, cell) == 2 || lm_names_stem(cell) < strlen(cell)))
            return true;
    }
    return false;
}

/* The last of the rows above the data that have most known headings. */
static int find_header(const context *c, const lm_table *table, int *known) {
    int header = -1;
    *known = 0;
    for (int row = 0; row < LM_MIN(table->count, MOST_TITLE_ROWS) && !is_data(c, table, row);
         row++) {
        int count = known_headings(c, table, row);
        if (count && count >= *known)
            header = row, *known = count;
    }
    return header;
}

typedef struct {
    int header, known, names;
    int64_t fit;
} layout;

static layout lay_out(const context *c, const lm_table *table) {
    layout best = {0};
    best.header = find_header(c, table, &best.known);
    for (int column = 0; column < table->columns; column++) {
        int64_t fit = 0;
        for (int row = best.header + 1; row < table->count; row++) {
            const char *cell = lm_table_cell(table, row, column);
            int known = *cell && !is_comment(table, row) ? lm_names_know(c->names, cell) : 0;
            /* A row's number may be a file's too, but has no extension. */
            fit += known + (known && lm_names_stem(cell) < strlen(cell));
        }
        bool headed = best.header >= 0 &&
                      lm_heading_kind(lm_table_cell(table, best.header, column)) == LM_COLUMN_NAME;
        fit += fit && headed;
        if (fit > best.fit)
            best.fit = fit, best.names = column;
    }
    return best;
}

static int64_t judge(void *c, const lm_table *table) {
    layout found = lay_out(c, table);
    bool parted = table->columns > 1 && table->separator != ' ';
    return (found.fit * LM_TABLE_MAX_COLUMNS + found.known) * 2 + parted;
}

lm_status lm_sheet_read(const char *path, const lm_names *names, const lm_rule_settings *settings,
                        lm_sheet *sheet, lm_error *err) {
    context c = {names, settings};
    LM_TRY(lm_table_read(path, judge, &c, &sheet->table, err));
    layout found = lay_out(&c, &sheet->table);
    sheet->header = found.header;
    sheet->names = found.names;
    sheet->fits = found.fit > 0;
    return LM_OK;
}

void lm_sheet_free(lm_sheet *sheet) {
    lm_table_free(&sheet->table);
}

const char *lm_sheet_heading(const lm_sheet *sheet, int column) {
    return sheet->header < 0 ? "" : lm_table_cell(&sheet->table, sheet->header, column);
}

const char *lm_sheet_name(const lm_sheet *sheet, int row) {
    const char *name = lm_table_cell(&sheet->table, row, sheet->names);
    return row > sheet->header && *name && !is_comment(&sheet->table, row) ? name : NULL;
}

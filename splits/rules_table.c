/* Groups, tags and pins from a user's table, and pins from a list. */
#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "splits/roll.h"
#include "splits/rules_parts.h"
#include "splits/sheet.h"

#define TAG_SEPARATORS ",;|\n"

typedef struct {
    bool group, tags, split, stratum;
    const char *kind; /* what its values are prefixed with, or NULL */
} role;

typedef struct {
    lm_rules *rules;
    lm_names *names;
    const char *path;
    lm_sheet sheet;
    unsigned pins; /* of every row */
    role roles[LM_TABLE_MAX_COLUMNS];
} reader;

static void reader_free(reader *r) {
    lm_sheet_free(&r->sheet);
}

static bool is_one_of(const char *text, const char *const *words) {
    while (*words && lm_case_order(text, *words) != 0)
        words++;
    return *words;
}

/* Files that are all "unknown" are not of one building. */
static bool is_void(const char *cell) {
    return is_one_of(cell, (const char *[]){"", "-", "?", "n/a", "#n/a", "na", "nan", "none",
                                            "null", "unknown", NULL});
}

/* LM_SPLITS if the word is no split's. */
static lm_split split_named(const char *word) {
    static const char *const WORDS[LM_SPLITS][5] = {
        {"train", "training"}, {"val", "valid", "validation", "dev"}, {"test", "testing"}};
    lm_split split = LM_TRAIN;
    while (split < LM_SPLITS && !is_one_of(word, WORDS[split]))
        split++;
    return split;
}

static bool holds_splits(const lm_sheet *sheet, int column) {
    int splits = 0, others = 0;
    for (int row = 0; row < sheet->table.count; row++) {
        const char *cell = lm_table_cell(&sheet->table, row, column);
        if (lm_sheet_name(sheet, row) && !is_void(cell))
            ++*(split_named(cell) < LM_SPLITS ? &splits : &others);
    }
    return splits > others;
}

static lm_status find_column(const reader *r, const char *key, const char *word, int *column,
                             lm_error *err) {
    const lm_sheet *sheet = &r->sheet;
    bool tags = lm_heading_kind(word) == LM_COLUMN_TAGS;
    for (*column = 0; *column < sheet->table.columns; ++*column) {
        const char *heading = lm_sheet_heading(sheet, *column);
        if (lm_heading_is(heading, word) || (tags && lm_heading_kind(heading) == LM_COLUMN_TAGS))
            return LM_OK;
    }
    lm_error_set(err, "%s.%s: %s has no column '%s'; %s", r->rules->key, key, r->path, word,
                 sheet->header < 0 ? "give it a header row" : "choose from");
    for (int i = 0; sheet->header >= 0 && i < sheet->table.rows[sheet->header].count; i++)
        lm_error_append(err, "%s '%s'", i ? "," : "", lm_sheet_heading(sheet, i));
    return LM_BAD_USAGE;
}

static void cast_by_heading(reader *r) {
    const lm_sheet *sheet = &r->sheet;
    for (int column = 0; column < sheet->table.columns; column++) {
        const char *heading = lm_sheet_heading(sheet, column);
        lm_column_kind kind = lm_heading_kind(heading);
        bool plain = !*heading || kind == LM_COLUMN_TAGS || lm_heading_is(heading, "group");
        if (column != sheet->names)
            r->roles[column] =
                (role){.group = kind == LM_COLUMN_GROUP && !r->rules->settings->group_by.count,
                       .tags = kind == LM_COLUMN_TAGS,
                       .split = kind == LM_COLUMN_SPLIT || (!kind && holds_splits(sheet, column)),
                       .kind = plain ? NULL : heading};
    }
}

static lm_status cast_by_config(reader *r, lm_error *err) {
    const lm_rule_settings *settings = r->rules->settings;
    int column;
    for (int i = 0; i < settings->stratify.count; i++) {
        if (!lm_stratum_is_column(r->rules, settings->stratify.items[i]))
            continue;
        LM_TRY(find_column(r, "stratify", settings->stratify.items[i], &column, err));
        r->roles[column].tags = r->roles[column].stratum = true;
        r->roles[column].group = false;
    }
    for (int i = 0; i < settings->group_by.count; i++) {
        LM_TRY(find_column(r, "group_by", settings->group_by.items[i], &column, err));
        r->roles[column].group = true;
    }
    return LM_OK;
}

static bool is_filled(const lm_sheet *sheet, int column) {
    for (int row = 0; row < sheet->table.count; row++)
        if (lm_sheet_name(sheet, row) && *lm_table_cell(&sheet->table, row, column))
            return true;
    return false;
}

/* A column that is passed over may be the very group that the user meant. */
static lm_status cast_the_rest(reader *r, lm_error *err) {
    const lm_sheet *sheet = &r->sheet;
    int used = 0, unused = 0, last = 0;
    lm_error list = {""};
    for (int column = 0; column < sheet->table.columns; column++) {
        role is = r->roles[column];
        if (is.group || is.tags || is.split) {
            used++;
        } else if (column != sheet->names && is_filled(sheet, column)) {
            last = column;
            lm_error_append(&list, "%s'%s'", unused++ ? ", " : "", lm_sheet_heading(sheet, column));
        }
    }
    if (!used && unused == 1)
        r->roles[last].group = true;
    else if (!used || (unused && sheet->header < 0))
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s: it is not clear which column is a group; head it 'group', or name it in "
            "%s.group_by",
            r->path, r->rules->key);
    else if (unused && !r->rules->settings->group_by.count)
        lm_progress_note(r->rules->scope.progress,
                         "%s: made no use of %s; %s.group_by names the columns that are groups",
                         r->path, list.message, r->rules->key);
    return LM_OK;
}

static lm_status add_tags(lm_label *label, role is, const char *cell, lm_error *err) {
    for (const char *at = cell; *(at += strspn(at, " " TAG_SEPARATORS));) {
        int length = (int)strcspn(at, TAG_SEPARATORS);
        while (at[length - 1] == ' ')
            length--;
        LM_AUTO_FREE char *tag = lm_format("%.*s", length, at);
        LM_TRY(tag ? lm_label_add(&label->tags, is.kind, tag, err) : LM_FAIL_MEMORY(err));
        LM_TRY(is.stratum ? lm_label_add(&label->strata, is.kind, tag, err) : LM_OK);
        at += length;
    }
    return LM_OK;
}

static lm_status label_from(const reader *r, int row, lm_label *label, lm_error *err) {
    const lm_table *table = &r->sheet.table;
    label->pins |= r->pins;
    for (int column = 0; column < table->rows[row].count; column++) {
        const char *cell = lm_table_cell(table, row, column);
        role is = r->roles[column];
        if (is_void(cell))
            continue;
        LM_TRY(is.group ? lm_label_add(&label->groups, is.kind, cell, err) : LM_OK);
        LM_TRY(is.tags ? add_tags(label, is, cell, err) : LM_OK);
        if (is.split && split_named(cell) == LM_SPLITS)
            return LM_FAIL(err, LM_BAD_DATA, "'%s' is no split; write train, val or test", cell);
        label->pins |= is.split && !r->rules->scope.comparing ? 1u << split_named(cell) : 0;
    }
    return LM_OK;
}

static lm_status apply_row(const reader *r, int row, lm_error *err) {
    const lm_sheet *sheet = &r->sheet;
    const lm_table_row *rows = sheet->table.rows;
    LM_TRY(lm_names_find(r->names, lm_sheet_name(sheet, row), err));
    if (r->names->found_count && !r->pins && sheet->header >= 0 &&
        rows[row].count > rows[sheet->header].count && rows[sheet->header].count > 1)
        return LM_FAIL(err, LM_BAD_DATA,
                       "more cells than the header has; quote a cell that holds a '%c', or head "
                       "every column",
                       sheet->table.separator);
    for (int i = 0; i < r->names->found_count; i++)
        LM_TRY(label_from(r, row, &r->rules->labels[r->names->found[i]], err));
    return LM_OK;
}

static lm_status miss(const reader *r, lm_error *err) {
    lm_error_set(err, "%s: it names none of the inputs; give one a row, such as %s", r->path,
                 r->names->inputs->items->path);
    return lm_rules_miss(r->rules, LM_BAD_DATA, err);
}

static lm_status apply_rows(const reader *r, lm_error *err) {
    lm_roll strays = {0};
    int fitting = 0;
    for (int row = 0; row < r->sheet.table.count; row++) {
        const char *name = lm_sheet_name(&r->sheet, row);
        if (!name)
            continue;
        char line[32];
        snprintf(line, sizeof line, "%d", r->sheet.table.rows[row].line);
        lm_status status = apply_row(r, row, err);
        if (status) {
            lm_error_prefix(err, "%s:%s", r->path, line);
            return status;
        }
        bool title = !fitting && strchr(name, ' ') && lm_names_stem(name) == strlen(name);
        if (r->names->found_count)
            fitting++;
        else if (!title)
            lm_roll_add(&strays, name, "line ", line);
    }
    if (!fitting)
        return miss(r, err);
    if (strays.count)
        lm_progress_note(r->rules->scope.progress, "%s: %d of %d names fit no %s:%s", r->path,
                         strays.count, strays.count + fitting, r->rules->noun, strays.text);
    return LM_OK;
}

lm_status lm_rules_table(lm_rules *rules, lm_names *names, lm_error *err) {
    LM_AUTO(reader) r = {rules, names, rules->settings->table};
    LM_TRY(lm_sheet_read(r.path, names, rules->settings, &r.sheet, err));
    if (!r.sheet.fits)
        return miss(&r, err);
    cast_by_heading(&r);
    LM_TRY(cast_by_config(&r, err));
    LM_TRY(cast_the_rest(&r, err));
    return apply_rows(&r, err);
}

/* Else a table of all splits, given as one's list, would pin every file to that one. */
static lm_status check_list(const reader *r, lm_split split, lm_error *err) {
    const lm_table *table = &r->sheet.table;
    for (int column = 0; column < table->columns; column++) {
        int rows = holds_splits(&r->sheet, column) ? table->count : 0;
        for (int row = 0; row < rows; row++) {
            lm_split said = split_named(lm_table_cell(table, row, column));
            if (lm_sheet_name(&r->sheet, row) && said != LM_SPLITS && said != split)
                return LM_FAIL(err, LM_BAD_DATA,
                               "%s:%d: a %s list whose row says %s; give the file as %s.table",
                               r->path, table->rows[row].line, lm_split_name(split),
                               lm_split_name(said), r->rules->key);
        }
    }
    return LM_OK;
}

lm_status lm_rules_list(lm_rules *rules, lm_split split, lm_names *names, lm_error *err) {
    LM_AUTO(reader) r = {rules, names, rules->settings->lists[split], .pins = 1u << split};
    LM_TRY(lm_sheet_read(r.path, names, rules->settings, &r.sheet, err));
    if (!r.sheet.fits)
        return miss(&r, err);
    LM_TRY(check_list(&r, split, err));
    return apply_rows(&r, err);
}

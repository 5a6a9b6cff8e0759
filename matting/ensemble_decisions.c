/* The table of what a person accepted and rejected. */
#include <string.h>

#include "core/letters.h"
#include "formats/draft.h"
#include "matting/ensemble_folder.h"
#include "splits/sheet.h"

enum { MOST_TITLE_ROWS = 50 };

const char *lm_decision_name(lm_decision decision) {
    return (const char *[]){"", "accept", "reject"}[decision];
}

static bool parse_decision(const char *cell, lm_decision *decision) {
    static const char *const words[][8] = {
        [LM_UNDECIDED] = {"", "undecided"},
        [LM_ACCEPTED] = {"accept", "accepted", "yes", "y", "keep", "true", "1"},
        [LM_REJECTED] = {"reject", "rejected", "no", "n", "drop", "false", "0"}};
    for (*decision = LM_UNDECIDED; *decision <= LM_REJECTED; ++*decision)
        for (const char *const *word = words[*decision]; *word; word++)
            if (lm_case_order(cell, *word) == 0)
                return true;
    return false;
}

/* A column that is absent is -1. */
typedef struct {
    int header, name, decision, hash;
} layout;

static bool find_layout(const lm_table *table, layout *found) {
    for (int row = 0; row < table->count && row < MOST_TITLE_ROWS; row++) {
        *found = (layout){row, -1, -1, -1};
        for (int column = table->rows[row].count - 1; column >= 0; column--) {
            const char *cell = lm_table_cell(table, row, column);
            if (lm_heading_kind(cell) == LM_COLUMN_NAME)
                found->name = column;
            else if (lm_heading_is(cell, "decision"))
                found->decision = column;
            else if (lm_heading_is(cell, "matte hash"))
                found->hash = column;
        }
        if (found->name >= 0 && found->decision >= 0)
            return true;
    }
    return false;
}

static int64_t judge(void *context, const lm_table *table) {
    (void)context;
    layout found;
    return find_layout(table, &found);
}

typedef struct {
    lm_pseudo_labels *labels;
    lm_table table;
    layout at;
    lm_inputs inputs;
    lm_names names;
    int *lines; /* that decided each label */
} reader;

static void reader_free(reader *r) {
    lm_table_free(&r->table);
    lm_names_free(&r->names);
    lm_inputs_free(&r->inputs);
    free(r->lines);
}

static lm_status find_label(reader *r, const char *name, lm_pseudo_label **label, lm_error *err) {
    if ((*label = lm_pseudo_labels_find(r->labels, strncmp(name, "./", 2) ? name : name + 2)))
        return LM_OK;
    LM_TRY(lm_names_find(&r->names, name, err));
    if (!r->names.found_count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the ensemble has no photograph '%s'; mend the name or remove the row",
                       name);
    *label = &r->labels->items[r->names.found[0]];
    for (int i = 1; i < r->names.found_count; i++)
        if (r->names.found[i] != r->names.found[0])
            return LM_FAIL(err, LM_BAD_DATA, "'%s' fits both %s and %s; give the whole name", name,
                           (*label)->name, r->labels->items[r->names.found[i]].name);
    return LM_OK;
}

static lm_status take_row(reader *r, int row, lm_error *err) {
    const char *name = lm_table_cell(&r->table, row, r->at.name),
               *word = lm_table_cell(&r->table, row, r->at.decision),
               *digits = lm_table_cell(&r->table, row, r->at.hash);
    lm_decision decision;
    if (*lm_table_cell(&r->table, row, 0) == '#' || lm_heading_is(word, "decision"))
        return LM_OK;
    if (!parse_decision(word, &decision))
        return LM_FAIL(err, LM_BAD_DATA, "'%s' is no decision; write accept, reject or nothing",
                       word);
    if (!*word)
        return LM_OK;
    lm_pseudo_label *label;
    LM_TRY(find_label(r, name, &label, err));
    lm_hash hash = label->matte_hash;
    if (*digits && !lm_hash_parse(digits, &hash))
        return LM_FAIL(err, LM_BAD_DATA, "'%s' is no matte_hash; restore it or empty the cell",
                       digits);
    if (!lm_hash_equal(hash, label->matte_hash)) {
        label->outdated |= decision && !label->decision;
        return LM_OK;
    }
    int *line = &r->lines[label - r->labels->items];
    if (*line && label->decision != decision)
        return LM_FAIL(err, LM_BAD_DATA, "line %d says the opposite of %s; remove one of the two",
                       *line, label->name);
    *line = r->table.rows[row].line;
    label->decision = decision;
    label->outdated = false;
    return LM_OK;
}

lm_status lm_decisions_read(const char *path, lm_pseudo_labels *labels, lm_error *err) {
    LM_AUTO(reader) r = {labels};
    LM_TRY(lm_table_read(path, judge, NULL, &r.table, err));
    if (!find_layout(&r.table, &r.at))
        return LM_FAIL(err, LM_BAD_DATA, "%s has no header; start it with the row name,decision",
                       path);
    if (!(r.lines = lm_alloc_zeroed(labels->count, sizeof(int))))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < labels->count; i++)
        LM_TRY(lm_inputs_add(&r.inputs, labels->items[i].name, 0, err));
    LM_TRY(lm_names_index(&r.inputs, &r.names, err));
    for (int row = r.at.header + 1; row < r.table.count; row++) {
        lm_status status = take_row(&r, row, err);
        if (status) {
            lm_error_prefix(err, "%s:%d", path, r.table.rows[row].line);
            return status;
        }
    }
    return LM_OK;
}

lm_status lm_decisions_write(const char *path, const lm_pseudo_labels *labels, lm_error *err) {
    LM_AUTO(lm_draft) draft = {0};
    LM_TRY(lm_draft_open(&draft, err));
    LM_C_LOCALE;
    FILE *stream = draft.out;
    fputs("name,decision,disagreement,matte_hash\n", stream);
    for (const lm_pseudo_label *label = labels->items; label < labels->items + labels->count;
         label++) {
        lm_table_print_path(stream, label->name);
        fprintf(stream, ",%s,%.5f,%s\n", lm_decision_name(label->decision), label->disagreement,
                lm_hash_format(label->matte_hash).text);
    }
    return lm_draft_save(&draft, path, err);
}

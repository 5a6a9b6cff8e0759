#include "splits/exclude.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "splits/roll.h"
#include "splits/sheet.h"
#include "splits/source.h"

typedef struct {
    lm_names names;
    json_t *escaped; /* the index of each input whose path is not UTF-8, by how JSON spells it */
    bool *excluded;
} search;

static void search_free(search *s) {
    lm_names_free(&s->names);
    json_decref(s->escaped);
}

static lm_status index_inputs(const lm_inputs *inputs, search *s, lm_error *err) {
    s->escaped = json_object();
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i].path;
        LM_AUTO_FREE char *text = lm_source_text(path);
        if (!text || (strcmp(text, path) != 0 &&
                      json_object_set_new(s->escaped, text, json_integer((json_int_t)i))))
            return LM_FAIL_MEMORY(err);
    }
    return lm_names_index(inputs, &s->names, err);
}

static bool ends_with_name_of(const char *name, const lm_input *input) {
    char whole[PATH_MAX], end[PATH_MAX];
    snprintf(whole, sizeof whole, "%s", name);
    snprintf(end, sizeof end, "%s", lm_path_name(input->path));
    lm_letters_fold(whole), lm_letters_fold(end);
    return lm_text_ends_with(whole, end);
}

static lm_status mark(search *s, const char *name, bool *fits, lm_error *err) {
    const json_t *escaped = json_object_get(s->escaped, name + (strncmp(name, "./", 2) ? 0 : 2));
    if ((*fits = escaped)) {
        s->excluded[json_integer_value(escaped)] = true;
        return LM_OK;
    }
    LM_TRY(lm_names_find(&s->names, name, err));
    /* Once a rejected "hall.hdr" is deleted, its line must not take "hall.exr" with it. */
    bool literal = lm_picture_is_named(name) && !strpbrk(name, "*?");
    for (int i = 0; i < s->names.found_count; i++) {
        int input = s->names.found[i];
        if (!literal || ends_with_name_of(name, &s->names.inputs->items[input]))
            *fits = s->excluded[input] = true;
    }
    return LM_OK;
}

lm_status lm_exclude(const char *list, const lm_inputs *inputs, const lm_progress *progress,
                     bool *excluded, lm_error *err) {
    LM_AUTO(search) s = {.excluded = excluded};
    LM_AUTO(lm_sheet) sheet = {0};
    LM_TRY(index_inputs(inputs, &s, err));
    /* A table that names no input is still read; whether that is wrong is decided below. */
    lm_status status = lm_sheet_read(list, &s.names, &(lm_rule_settings){0}, &sheet, err);
    if (status && !sheet.table.count)
        return status;
    lm_roll unknown = {0};
    for (int row = 0; row < sheet.table.count; row++) {
        const char *name = lm_sheet_name(&sheet, row);
        bool fits = true;
        if (name)
            LM_TRY(mark(&s, name, &fits, err));
        if (!fits)
            lm_roll_add(&unknown, name, "no such input", "");
    }
    size_t count = 0;
    for (size_t i = 0; i < inputs->count; i++)
        count += excluded[i];
    if (unknown.count && !count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it names none of the inputs; mend it, or do without:%s", list,
                       unknown.text);
    if (count == inputs->count)
        return LM_FAIL(err, LM_BAD_DATA, "%s: it excludes every input; take some off it", list);
    lm_progress_note(progress, "%s: left out %zu of %zu files%s%s", list, count, inputs->count,
                     unknown.count ? ", and ignored:" : "", unknown.text);
    return LM_OK;
}

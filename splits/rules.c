#include "splits/rules.h"

#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "splits/roll.h"
#include "splits/rules_parts.h"
#include "splits/source.h"

static lm_status insert(json_t **set, const char *text, lm_error *err) {
    if (!*set && !(*set = json_array()))
        return LM_FAIL_MEMORY(err);
    size_t low = 0;
    for (size_t high = json_array_size(*set); low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(json_string_value(json_array_get(*set, middle)), text);
        if (!order)
            return LM_OK;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return json_array_insert_new(*set, low, json_string(text)) ? LM_FAIL_MEMORY(err) : LM_OK;
}

/* In a spreadsheet, nobody sees that one of two cells has a space more. */
static void squeeze(char *text) {
    char *out = text;
    for (const char *at = text; *at;) {
        size_t blanks = strspn(at, " \t\n");
        *out++ = (char)(blanks ? ' ' : *at);
        at += blanks ? blanks : 1;
    }
    *out = '\0';
}

lm_status lm_label_add(json_t **set, const char *kind, const char *text, lm_error *err) {
    LM_AUTO_FREE char *joined = lm_format("%s%s%s", kind ? kind : "", kind ? "=" : "", text);
    LM_AUTO_FREE char *valid = joined ? lm_source_text(joined) : NULL;
    if (!valid)
        return LM_FAIL_MEMORY(err);
    lm_letters_fold(valid);
    squeeze(valid);
    return insert(set, valid, err);
}

lm_status lm_label_add_all(json_t **set, const json_t *texts, lm_error *err) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        LM_TRY(text ? insert(set, text, err) : LM_OK);
    }
    return LM_OK;
}

bool lm_rules_stratify_by(const lm_rules *rules, const char *what) {
    const lm_texts *all = &rules->settings->stratify;
    for (int i = 0; i < all->count; i++)
        if (lm_text_distance(all->items[i], what) == 0)
            return true;
    return false;
}

bool lm_stratum_is_column(const lm_rules *rules, const char *what) {
    bool measured = !rules->scope.subjects && lm_text_distance(what, "lighting") == 0;
    bool declared = rules->scope.collections && rules->scope.collections->name &&
                    lm_text_distance(what, "collection") == 0;
    return !measured && !declared;
}

lm_status lm_rules_miss(const lm_rules *rules, lm_status status, const lm_error *err) {
    if (rules->scope.comparing)
        lm_progress_note(rules->scope.progress, "%s", err->message);
    return rules->scope.comparing ? LM_OK : status;
}

static lm_status check_without_table(const lm_rules *rules, lm_error *err) {
    const lm_rule_settings *settings = rules->settings;
    if (settings->group_by.count)
        return LM_FAIL(err, LM_BAD_USAGE, "%s.group_by: it names columns; give %s.table too",
                       rules->key, rules->key);
    for (int i = 0; i < settings->stratify.count; i++)
        if (lm_stratum_is_column(rules, settings->stratify.items[i]))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s.stratify: nothing gives '%s'; give %s.table with such a column%s",
                           rules->key, settings->stratify.items[i], rules->key,
                           rules->scope.subjects ? "" : ", or choose lighting");
    return LM_OK;
}

static lm_status mark_frames(lm_rules *rules, const char *name, lm_names *names, lm_error *err) {
    LM_TRY(lm_names_find(names, name, err));
    if (!names->found_count)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "splits.blocks.frames: '%s' fits no panorama; give a name such as '%s', with "
            "* for its number",
            name, names->inputs->items->path);
    for (int i = 0; i < names->found_count; i++)
        rules->labels[names->found[i]].frame = true;
    return LM_OK;
}

static lm_status read_named(lm_rules *rules, const lm_inputs *inputs, lm_error *err) {
    const lm_rule_settings *settings = rules->settings;
    const lm_texts *frames = &rules->scope.splits->blocks.frames;
    int frame_names = rules->scope.subjects ? 0 : frames->count;
    const char *const *lists = settings->lists;
    LM_AUTO(lm_names) names = {0};
    if (settings->table || lists[LM_TRAIN] || lists[LM_VAL] || lists[LM_TEST] || frame_names)
        LM_TRY(lm_names_index(inputs, &names, err));
    LM_TRY(settings->table ? lm_rules_table(rules, &names, err) : check_without_table(rules, err));
    if (rules->scope.comparing)
        return LM_OK;
    for (int split = 0; split < LM_SPLITS; split++)
        LM_TRY(lists[split] ? lm_rules_list(rules, split, &names, err) : LM_OK);
    for (int i = 0; i < frame_names; i++)
        LM_TRY(mark_frames(rules, frames->items[i], &names, err));
    return LM_OK;
}

/* One that a table or a pattern has missed may well belong to a group. */
static void note_ungrouped(const lm_rules *rules, const lm_inputs *inputs) {
    lm_roll alone = {0};
    for (int i = 0; i < rules->count; i++)
        if (!rules->labels[i].groups)
            lm_roll_add(&alone, inputs->items[i].path, "no group", "");
    if (alone.count && alone.count < rules->count)
        lm_progress_note(rules->scope.progress, "the rules put %d of %d %ss in no group:%s",
                         alone.count, rules->count, rules->noun, alone.text);
}

lm_status lm_rules_read(lm_rule_scope scope, const lm_inputs *inputs, lm_rules *rules,
                        lm_error *err) {
    *rules = scope.subjects
                 ? (lm_rules){scope, &scope.splits->subjects, "splits.subjects", "subject"}
                 : (lm_rules){scope, &scope.splits->panoramas, "splits", "panorama"};
    if (!(rules->labels = lm_alloc_zeroed(inputs->count, sizeof(lm_label))))
        return LM_FAIL_MEMORY(err);
    rules->count = (int)inputs->count;
    LM_TRY(read_named(rules, inputs, err));
    for (int i = 0; i < rules->settings->patterns.count; i++)
        LM_TRY(lm_rules_pattern(rules, rules->settings->patterns.items[i], inputs, err));
    note_ungrouped(rules, inputs);
    return lm_rules_collections(rules, inputs, err);
}

lm_status lm_rules_merge(lm_rules *rules, int kept, int copy, lm_error *err) {
    lm_label *to = &rules->labels[kept];
    const lm_label *from = &rules->labels[copy];
    to->pins |= from->pins;
    if (!to->collection || (from->collection && from->collection < to->collection))
        to->collection = from->collection;
    LM_TRY(lm_label_add_all(&to->groups, from->groups, err));
    LM_TRY(lm_label_add_all(&to->tags, from->tags, err));
    return lm_label_add_all(&to->strata, from->strata, err);
}

static lm_hash with_file(lm_hash hash, const char *path) {
    lm_hash own = {0};
    lm_error ignored; /* It is reported when the rules are read. */
    return lm_hash_join(hash, path && lm_file_hash(path, &own, &ignored) ? (lm_hash){1} : own);
}

lm_hash lm_rules_files_hash(const lm_split_settings *splits) {
    lm_hash hash =
        with_file(with_file((lm_hash){0}, splits->panoramas.table), splits->subjects.table);
    for (int split = 0; split < LM_SPLITS; split++)
        hash = with_file(with_file(hash, splits->panoramas.lists[split]),
                         splits->subjects.lists[split]);
    return hash;
}

void lm_rules_free(lm_rules *rules) {
    for (int i = 0; i < rules->count; i++) {
        json_decref(rules->labels[i].groups);
        json_decref(rules->labels[i].tags);
        json_decref(rules->labels[i].strata);
    }
    free(rules->labels);
    *rules = (lm_rules){0};
}

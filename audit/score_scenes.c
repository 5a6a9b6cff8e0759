#include "audit/score_scenes.h"

#include <string.h>

#include "core/letters.h"
#include "splits/sheet.h"

/* Joins `index` to the first that bore this label. */
static lm_status join_label(lm_scenes *scenes, json_t *firsts, const void *label, size_t size,
                            int index, lm_error *err) {
    const json_t *first = json_object_getn(firsts, label, size);
    if (first)
        lm_scenes_join(scenes, (lm_join){(int)json_integer_value(first), index, LM_JOIN_GROUP});
    else if (json_object_setn_new_nocheck(firsts, label, size, json_integer(index)))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

lm_status lm_score_find_scenes(const lm_map_matches *matches, lm_source *looks,
                               const lm_scene_search *search, int *numbers, lm_error *err) {
    LM_AUTO(lm_scenes) scenes = {0};
    LM_TRY(lm_scenes_create((int)matches->count, &scenes, err));
    json_auto_t *firsts = json_object();
    for (int i = 0; i < scenes.count; i++) {
        const lm_map_entry *truth = matches->items[i].truth;
        if (truth->scene != LM_NO_SCENE)
            LM_TRY(join_label(&scenes, firsts, &truth->scene, sizeof truth->scene, i, err));
    }
    if (looks)
        LM_TRY(lm_scenes_find(looks, search, &scenes, err));
    lm_scenes_number(&scenes, numbers);
    return LM_OK;
}

/* The one headed "scene", or else the only one that could hold groups; or else negative. */
static int scene_column(const lm_sheet *sheet) {
    int other = -1;
    for (int column = 0; column < sheet->table.columns; column++) {
        const char *heading = lm_sheet_heading(sheet, column);
        if (lm_heading_is(heading, "scene"))
            return column;
        if (sheet->header >= 0 && lm_heading_kind(heading) != LM_COLUMN_GROUP)
            continue;
        for (int row = 0; column != sheet->names && row < sheet->table.count; row++)
            if (lm_sheet_name(sheet, row) && *lm_table_cell(&sheet->table, row, column))
                other = other == -1 || other == column ? column : -2;
    }
    return other;
}

static lm_status join_rows(const lm_sheet *sheet, lm_names *names, lm_scenes *scenes, int *listed,
                           lm_error *err) {
    int column = scene_column(sheet);
    if (column < 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it needs a column of the true maps' names, and one headed 'scene'");
    json_auto_t *firsts = json_object();
    for (int row = 0; row < sheet->table.count; row++) {
        const char *name = lm_sheet_name(sheet, row);
        if (!name)
            continue;
        LM_AUTO_FREE char *label = strdup(lm_table_cell(&sheet->table, row, column));
        if (!label)
            return LM_FAIL_MEMORY(err);
        lm_letters_fold(label);
        LM_TRY(lm_names_find(names, name, err));
        for (int i = 0; *label && i < names->found_count; i++) {
            listed[names->found[i]] = 1;
            LM_TRY(join_label(scenes, firsts, label, strlen(label), names->found[i], err));
        }
    }
    return LM_OK;
}

lm_status lm_score_read_scenes(const char *path, const lm_map_matches *matches, int *numbers,
                               lm_error *err) {
    LM_AUTO(lm_inputs) inputs = {0};
    LM_AUTO(lm_names) names = {0};
    LM_AUTO(lm_sheet) sheet = {0};
    LM_AUTO(lm_scenes) scenes = {0};
    for (size_t i = 0; i < matches->count; i++) {
        /* With an extension, so that a dot in the name is not taken for one. */
        LM_AUTO_FREE char *file = lm_format("%s.exr", matches->items[i].truth->name);
        LM_TRY(file ? lm_inputs_add(&inputs, file, 0, err) : LM_FAIL_MEMORY(err));
        numbers[i] = 0;
    }
    LM_TRY(lm_names_index(&inputs, &names, err));
    LM_TRY(lm_sheet_read(path, &names, &(lm_rule_settings){0}, &sheet, err));
    LM_TRY(lm_scenes_create((int)matches->count, &scenes, err));
    lm_status status = join_rows(&sheet, &names, &scenes, numbers, err);
    for (size_t i = 0; !status && i < matches->count; i++)
        if (!numbers[i])
            status = LM_FAIL(err, LM_BAD_DATA, "it gives '%s' no scene; add a row for it",
                             matches->items[i].truth->name);
    if (status)
        lm_error_prefix(err, "%s", path);
    lm_scenes_number(&scenes, numbers);
    return status;
}

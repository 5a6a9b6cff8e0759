#include "gen/places.h"

#include <string.h>

#include "core/letters.h"
#include "formats/json.h"
#include "matting/ensemble_folder.h"
#include "splits/source.h"

static json_t *place_member(const lm_plan *plan, const char *key) {
    return json_object_get(json_object_get(plan->json, "places"), key);
}

static bool is_builtin(const char *place) {
    return lm_case_order(place, LM_BUILTIN) == 0 ||
           (strncmp(place, LM_BUILTIN "/", sizeof LM_BUILTIN) == 0 && !lm_path_exists(place));
}

/* JSON cannot hold a name that is not UTF-8, and no sample depends on this one. */
static json_t *absolute_json(const char *place) {
    LM_AUTO_FREE char *absolute = realpath(place, NULL);
    json_t *name = json_string(absolute);
    return name ? name : json_null();
}

static json_t *absolute_list(const lm_texts *places, bool subjects) {
    json_auto_t *list = json_array();
    for (int i = 0; i < places->count; i++) {
        const char *place = places->items[i];
        const char *name = strchr(place, '/') ? place : LM_BUILTIN;
        if (json_array_append_new(list, subjects && is_builtin(place) ? json_string(name)
                                                                      : absolute_json(place)))
            return NULL;
    }
    return json_incref(list);
}

static bool holds(const json_t *list, const json_t *item) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item))
            return true;
    return false;
}

static lm_status choose(const json_t *stored, lm_places_choice choice, bool subjects,
                        lm_texts *chosen, lm_error *err) {
    if (!stored || (chosen->count && choice == LM_PLACES_GIVEN))
        return LM_OK;
    json_auto_t *named = absolute_list(chosen, subjects);
    if (!named)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const json_t *entry = json_array_get(stored, i);
        const char *place = json_string_value(entry);
        if (!place || holds(named, entry) ||
            (choice == LM_PLACES_TOGETHER && !is_builtin(place) && !lm_path_exists(place)))
            continue;
        if (chosen->count == LM_MAX_TEXTS)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "with the corpus's earlier inputs there are more than %d paths; put "
                           "them all in one folder, and name that",
                           LM_MAX_TEXTS);
        chosen->items[chosen->count++] = place;
    }
    return LM_OK;
}

/* As a plan spells them, which differs only where a name is not UTF-8. */
static int compare_to_name(const char *path, const char *name) {
    const char *at = path;
    while (*at && (unsigned char)*at < 0x80)
        at++;
    LM_AUTO_FREE char *text = *at ? lm_source_text(path) : NULL;
    return strcmp(text ? text : path, name);
}

static int by_path(const void *first, const void *second) {
    const lm_input *a = first, *b = second;
    LM_AUTO_FREE char *name = lm_source_text(b->path);
    return compare_to_name(a->path, name ? name : b->path);
}

static void sort(lm_inputs *files) {
    if (files->count)
        qsort(files->items, files->count, sizeof(lm_input), by_path);
}

lm_texts lm_places_suiting(const lm_plan *plan, const lm_texts *places) {
    const char *name = json_string_value(json_object_get(plan->json, "recipe"));
    const lm_recipe *recipe;
    if (!name || lm_config_find_recipe(name, &recipe, &(lm_error){0}) || recipe->enlist)
        return *places;
    lm_texts suiting = {0};
    for (int i = 0; i < places->count; i++)
        if (lm_pseudo_labels_are_in(places->items[i]) == (recipe->medium != NULL))
            suiting.items[suiting.count++] = places->items[i];
    return suiting.count ? suiting : *places;
}

lm_status lm_places_sort_out(const lm_recipe *recipe, const lm_texts *panoramas,
                             const lm_texts *subjects, lm_places *sorted, lm_error *err) {
    if (panoramas)
        sorted->panoramas = *panoramas;
    for (int i = 0; subjects && i < subjects->count; i++) {
        bool recorded = recipe->enlist && !is_builtin(subjects->items[i]);
        lm_texts *list = recorded ? &sorted->panoramas : &sorted->subjects;
        if (list->count == LM_MAX_TEXTS)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "more than %d recordings were named; name the folder that holds them",
                           LM_MAX_TEXTS);
        list->items[list->count++] = subjects->items[i];
    }
    return LM_OK;
}

lm_status lm_places_find(const lm_recipe *recipe, const lm_texts *panoramas,
                         const lm_texts *subjects, const lm_plan *plan, lm_places_choice choice,
                         lm_places *places, lm_error *err) {
    LM_TRY(lm_places_sort_out(recipe, panoramas, subjects, places, err));
    LM_TRY(choose(place_member(plan, "subjects"), choice, true, &places->subjects, err));
    LM_TRY(choose(json_object_get(plan->json, "inputs"), choice, false, &places->panoramas, err));
    places->medium = recipe->enlist && places->subjects.count ? NULL : recipe->medium;
    for (int i = 0; !recipe->enlist && i < places->subjects.count; i++)
        LM_TRY(lm_recipe_subjects(recipe)->find(places->subjects.items[i], &places->subject_files,
                                                err));
    for (int i = 0; i < places->panoramas.count; i++)
        LM_TRY(lm_medium_find(places->medium, places->panoramas.items[i], &places->panorama_files,
                              err));
    sort(&places->panorama_files);
    sort(&places->subject_files);
    return LM_OK;
}

void lm_places_free(lm_places *places) {
    lm_inputs_free(&places->panorama_files);
    lm_inputs_free(&places->subject_files);
}

const lm_input *lm_places_named(const lm_inputs *files, const char *path, int *count) {
    size_t low = 0, high = files->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_to_name(files->items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < files->count && compare_to_name(files->items[high].path, path) == 0)
        high++;
    *count = (int)(high - low);
    return *count ? &files->items[low] : NULL;
}

static lm_hash_hex listing(const lm_places *places) {
    const lm_inputs *lists[] = {&places->panorama_files, &places->subject_files};
    lm_hash hash = {0};
    for (size_t i = 0; i < LM_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++) {
            const char *path = lists[i]->items[j].path;
            hash = lm_hash_join(hash, lm_hash_bytes(path, strlen(path)));
        }
    return lm_hash_format(hash);
}

bool lm_places_are_as_planned(const lm_places *places, const lm_plan *plan) {
    const char *planned = json_string_value(place_member(plan, "listing"));
    return planned && strcmp(planned, listing(places).text) == 0;
}

bool lm_places_rules_are_as_planned(const lm_config *config, const lm_plan *plan) {
    lm_hash planned;
    return lm_hash_parse(json_string_value(place_member(plan, "rules")), &planned) &&
           lm_hash_equal(planned, lm_rules_files_hash(&config->splits));
}

static json_t *files_json(const lm_places *places, const lm_catalogue *catalogue,
                          const lm_plan *earlier) {
    const json_t *placed = json_object_get(earlier->json, "sources");
    json_auto_t *files = json_object();
    for (int i = 0; i < catalogue->count; i++) {
        const lm_source *source = &catalogue->sources[i];
        const char *listed = json_string_value(json_object_get(json_array_get(placed, i), "path"));
        LM_AUTO_FREE char *own = lm_source_text(source->path);
        if (!own)
            return NULL;
        int count;
        const lm_input *named =
            lm_places_named(&places->panorama_files, listed ? listed : own, &count);
        if ((count != 1 || strcmp(named->file, source->file) != 0) &&
            json_object_set_new(files, lm_hash_format(source->hash).text,
                                absolute_json(source->file)))
            return NULL;
    }
    return json_incref(files);
}

/* `named` says that the map's keys are the user's own names, each for a group of `table`. */
static json_t *config_paths(const lm_option *table, const lm_yaml_node *map, bool named) {
    json_auto_t *paths = json_object();
    for (const lm_yaml_node *node = map->first; node; node = node->next) {
        const lm_option *option = named || !node->key ? NULL : lm_options_find(table, node->key);
        json_auto_t *value = NULL;
        if (named || (option && option->children))
            value = config_paths(named ? table : option->children, node,
                                 option && option->type == LM_OPTION_NAMED);
        else if (option && option->type == LM_OPTION_PATH && node->kind == LM_YAML_SCALAR)
            value = absolute_json(node->text);
        else
            continue;
        if (!value || ((json_is_string(value) || json_object_size(value)) &&
                       json_object_set(paths, node->key, value)))
            return NULL;
    }
    return json_incref(paths);
}

json_t *lm_places_json(const lm_places *places, const lm_folder_options *captures,
                       const lm_config *config, const lm_catalogue *catalogue,
                       const lm_plan *earlier) {
    return json_pack("{so s{so s{ss* si sb} so so ss ss}}", "inputs",
                     absolute_list(&places->panoramas, false), "places", "subjects",
                     absolute_list(&places->subjects, true), "captures", "axes", captures->axes,
                     "transfer", captures->transfer, "no_align", captures->no_align, "config",
                     config_paths(config->keys, config->tree, false), "files",
                     files_json(places, catalogue, earlier), "listing", listing(places).text,
                     "rules", lm_hash_format(lm_rules_files_hash(&config->splits)).text);
}

const char *lm_places_file(const lm_plan *plan, const json_t *source) {
    const char *hash = json_string_value(json_object_get(source, "hash"));
    return json_string_value(json_object_get(place_member(plan, "files"), hash));
}

lm_folder_options lm_places_captures(const lm_plan *plan) {
    const json_t *captures = place_member(plan, "captures");
    return (lm_folder_options){
        .axes = json_string_value(json_object_get(captures, "axes")),
        .transfer = (lm_transfer)json_integer_value(json_object_get(captures, "transfer")),
        .no_align = json_is_true(json_object_get(captures, "no_align"))};
}

char *lm_places_config(const lm_plan *plan) {
    json_auto_t *config = json_deep_copy(json_object_get(plan->json, "config"));
    json_t *paths = place_member(plan, "config");
    if (paths && json_object_update_recursive(config, paths))
        return NULL;
    for (const char *const *key = lm_placing_keys; *key; key++)
        json_object_del(config, *key);
    return json_dumps(config, LM_JSON_STYLE | JSON_INDENT(1));
}

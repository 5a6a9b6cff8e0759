/* Maps that are pictures, named as users name them or as `export` does: ID.envmap.exr, beside
 * ID.valid.png, ID.mask.png and ID.json. */
#include <string.h>

#include "audit/score_maps.h"
#include "core/letters.h"
#include "formats/json.h"
#include "splits/names.h"

/* The length of a path without its extension and, if it ends with that, `.field`. */
static int stem_length(const char *path, const char *field, bool *has_field) {
    int length = (int)(strrchr(path, '.') - path), tail = (int)strlen(field);
    *has_field = length > tail && path[length - tail - 1] == '.' &&
                 lm_case_order_n(path + length - tail, field, tail) == 0;
    return *has_field ? length - tail - 1 : length;
}

static bool is_field(const char *path, const char *field) {
    bool has_field;
    stem_length(path, field, &has_field);
    return has_field;
}

static const char *field_of(const lm_map_set *set) {
    return set->field ? set->field : "envmap";
}

/* `*path`, to free(), is NULL if the map has no such file beside it. */
static lm_status find_beside(const lm_map_set *set, const char *map, const char *ending,
                             char **path, lm_error *err) {
    if (!(*path = lm_format("%.*s.%s", stem_length(map, field_of(set), &(bool){0}), map, ending)))
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(*path)) {
        free(*path);
        *path = NULL;
    }
    return LM_OK;
}

static lm_status read_map(const lm_map_set *set, const lm_map_entry *entry,
                          lm_map_cursor *cursor __attribute__((unused)), lm_scored_map *map,
                          lm_error *err) {
    const char *file = lm_maps_place(set, entry);
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_read(file, &(lm_read_options){.rgb = true}, &picture, err));
    map->radiance = lm_image_take(&picture.image);
    if (!set->is_truth)
        return LM_OK;
    lm_size size = {map->radiance.width, map->radiance.height};
    LM_AUTO_FREE char *valid = NULL, *mask = NULL;
    LM_TRY(find_beside(set, file, "valid.png", &valid, err));
    LM_TRY(find_beside(set, file, "mask.png", &mask, err));
    LM_TRY(valid ? lm_maps_read_mask(valid, size, &map->valid, err)
                 : lm_repair(&map->radiance, &map->valid, &(lm_repairs){0}, err));
    return mask ? lm_maps_read_mask(mask, size, &map->seen, err) : LM_OK;
}

/* The number is the corpus's, so it holds only within one folder. */
static lm_status read_scene(const lm_map_set *set, const char *file, int64_t *scene,
                            lm_error *err) {
    LM_AUTO_FREE char *path = NULL;
    json_auto_t *description = NULL;
    LM_TRY(find_beside(set, file, "json", &path, err));
    if (path)
        LM_TRY(lm_json_read(path, &description, err));
    const json_t *number = json_object_get(description, "scene");
    if (json_is_integer(number)) {
        uint64_t folder = lm_hash_bytes(file, lm_path_name(file) - file).low;
        *scene = (int64_t)((folder + (uint64_t)json_integer_value(number)) & INT64_MAX);
    }
    return LM_OK;
}

/* Those of one name are neighbours in a listing, and a PNG or JPEG among them is a preview. */
static bool is_preview(const lm_inputs *files, size_t index) {
    const char *file = files->items[index].file;
    size_t stem = strrchr(file, '.') - file + 1, first = index;
    while (first > 0 && strncmp(files->items[first - 1].file, file, stem) == 0)
        first--;
    for (size_t i = first; i < files->count && strncmp(files->items[i].file, file, stem) == 0; i++)
        if (!lm_picture_is_display(files->items[i].file) &&
            !strchr(files->items[i].file + stem, '.'))
            return lm_picture_is_display(file);
    return false;
}

lm_status lm_maps_open_pictures(lm_map_set *set, lm_error *err) {
    const lm_inputs *files = &set->files;
    set->read = read_map;
    set->is_target = strcmp(field_of(set), "target") == 0;
    bool exported = false;
    for (size_t i = 0; i < files->count; i++)
        exported |= is_field(files->items[i].path, field_of(set));
    for (size_t i = 0; i < files->count; i++) {
        const lm_input *file = &files->items[i];
        bool has_field;
        int length = stem_length(file->path, field_of(set), &has_field);
        bool is_mask =
            !has_field && (is_field(file->path, "mask") || is_field(file->path, "valid"));
        if (has_field != exported || is_mask || is_preview(files, i))
            continue;
        lm_map_entry entry = {.scene = LM_NO_SCENE, .part = (int)i, .split = LM_SPLITS};
        if (exported && set->is_truth)
            LM_TRY(read_scene(set, file->file, &entry.scene, err));
        if ((entry.name = strndup(file->path, length)))
            lm_letters_fold(entry.name);
        LM_TRY(lm_maps_add(set, entry, err));
    }
    return LM_OK;
}

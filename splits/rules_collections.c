/* An input is of the nearest collection that holds it, by whichever links either was named. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "formats/list.h"
#include "formats/picture.h"
#include "splits/roll.h"
#include "splits/rules_parts.h"

typedef struct {
    json_t *places; /* from a real path to a collection's index */
    int index;
} claims;

/* A list may name files that this machine lacks. The first claim to a place stands. */
static lm_status claim(void *context, const char *place, int relative, lm_error *err) {
    (void)relative;
    const claims *all = context;
    char real[PATH_MAX];
    if (!realpath(place, real) || json_object_get(all->places, real))
        return LM_OK;
    return json_object_set_new_nocheck(all->places, real, json_integer(all->index))
               ? LM_FAIL_MEMORY(err)
               : LM_OK;
}

static lm_status add_collection(const lm_collection *collection, claims *all, lm_error *err) {
    const char *path = collection->path;
    if (!path)
        return LM_FAIL(err, LM_BAD_USAGE, "collections.%s: it has no path; give its folder or list",
                       collection->name);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "collections.%s.path: there is no %s; a path is relative to its config",
                       collection->name, path);
    bool list = !lm_path_is_folder(path) && lm_names_stem(path) == strlen(path);
    return list ? lm_list_read(path, claim, all, err) : claim(all, path, 0, err);
}

static const json_t *claim_above(const json_t *places, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        return NULL;
    const json_t *found;
    for (char *slash; !(found = json_object_get(places, real)) && (slash = strrchr(real, '/'));)
        *slash = '\0';
    return found;
}

/* The input may be a link that leads out of its collection's folder. */
static const json_t *claim_of(const json_t *places, const char *file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", file);
    const json_t *found;
    for (char *slash; !(found = claim_above(places, path)) && (slash = strrchr(path, '/'));) {
        if (strcmp(slash, "/..") == 0)
            break;
        *slash = '\0';
    }
    return found;
}

lm_status lm_rules_collections(lm_rules *rules, const lm_inputs *inputs, lm_error *err) {
    const lm_collection *collections = rules->scope.collections;
    if (!collections || !collections->name)
        return LM_OK;
    json_auto_t *places = json_object();
    for (int i = 0; i < LM_MAX_COLLECTIONS && collections[i].name; i++)
        LM_TRY(add_collection(&collections[i], &(claims){places, i}, err));
    lm_roll outside = {0};
    for (int i = 0; i < rules->count; i++) {
        const json_t *index = claim_of(places, inputs->items[i].file);
        if (index)
            rules->labels[i].collection = &collections[json_integer_value(index)];
        else
            lm_roll_add(&outside, inputs->items[i].file, "no licence or credit", "");
    }
    if (outside.count && (!rules->scope.subjects || outside.count < rules->count))
        lm_progress_note(rules->scope.progress, "no collection holds %d of %d %ss:%s",
                         outside.count, rules->count, rules->noun, outside.text);
    return LM_OK;
}

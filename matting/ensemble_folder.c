#include "matting/ensemble_folder.h"

#include <string.h>

#include "formats/file.h"

bool lm_pseudo_labels_are_in(const char *folder) {
    LM_AUTO_FREE char *path = lm_format("%s/" LM_ENSEMBLE_FILE, folder);
    return path && lm_path_exists(path);
}

void lm_pseudo_labels_free(lm_pseudo_labels *labels) {
    json_decref(labels->manifest);
    free(labels->items);
    *labels = (lm_pseudo_labels){0};
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const lm_pseudo_label *)a)->name, ((const lm_pseudo_label *)b)->name);
}

lm_pseudo_label *lm_pseudo_labels_find(const lm_pseudo_labels *labels, const char *name) {
    if (!labels->count)
        return NULL;
    return bsearch(&(lm_pseudo_label){name}, labels->items, labels->count, sizeof(lm_pseudo_label),
                   compare_names);
}

static bool unpack(json_t *entry, lm_pseudo_label *label) {
    const char *image_hash, *matte_hash;
    return json_unpack(entry, "{ss ss ss ss ss ss si si sF si}", "name", &label->name, "image",
                       &label->image, "matte", &label->matte, "map", &label->map, "image_hash",
                       &image_hash, "matte_hash", &matte_hash, "width", &label->size.width,
                       "height", &label->size.height, "disagreement", &label->disagreement,
                       "members", &label->members) == 0 &&
           lm_hash_parse(image_hash, &label->image_hash) &&
           lm_hash_parse(matte_hash, &label->matte_hash);
}

static bool stays_inside(const lm_pseudo_label *label) {
    return lm_path_stays_inside(label->name) && lm_path_stays_inside(label->image) &&
           lm_path_stays_inside(label->matte) && lm_path_stays_inside(label->map);
}

lm_status lm_pseudo_labels_read(const char *folder, lm_pseudo_labels *labels, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/" LM_ENSEMBLE_FILE, folder);
    LM_AUTO_FREE char *table = lm_format("%s/" LM_DECISIONS_FILE, folder);
    if (!path || !table)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has no " LM_ENSEMBLE_FILE "; name a folder that `matte ensemble` wrote",
                       folder);
    LM_TRY(lm_json_read(path, &labels->manifest, err));
    const char *format;
    json_t *list = NULL;
    bool sound = json_unpack(labels->manifest, "{ss si so}", "format", &format, "members",
                             &labels->members, "photographs", &list) == 0 &&
                 strcmp(format, LM_ENSEMBLE_FORMAT) == 0 && json_is_array(list);
    if (!(labels->items = lm_alloc_zeroed(json_array_size(list), sizeof(lm_pseudo_label))))
        return LM_FAIL_MEMORY(err);
    for (; sound && labels->count < json_array_size(list); labels->count++)
        sound = unpack(json_array_get(list, labels->count), &labels->items[labels->count]);
    if (!sound)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s is not as `matte ensemble` writes it; restore it, or run that again",
                       path);
    for (size_t i = 0; i < labels->count; i++)
        if (!stays_inside(&labels->items[i]))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: a file of photograph %zu lies outside its folder; restore it, or "
                           "run `matte ensemble` again",
                           path, i + 1);
    qsort(labels->items, labels->count, sizeof(lm_pseudo_label), compare_names);
    return lm_path_exists(table) ? lm_decisions_read(table, labels, err) : LM_OK;
}

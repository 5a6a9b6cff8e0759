#include "audit/score_join.h"

#include <string.h>

void lm_map_matches_free(lm_map_matches *matches) {
    free(matches->items);
    *matches = (lm_map_matches){0};
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const lm_map_entry *)a)->key, ((const lm_map_entry *)b)->key);
}

/* Gives an entry whose key the one before it has too, or NULL. */
static const lm_map_entry *sort(lm_map_set *set) {
    if (set->count)
        qsort(set->entries, set->count, sizeof *set->entries, by_key);
    for (size_t i = 1; i < set->count; i++)
        if (by_key(&set->entries[i - 1], &set->entries[i]) == 0)
            return &set->entries[i];
    return NULL;
}

static const lm_map_entry *find(const lm_map_set *set, const lm_map_entry *other) {
    return set->count ? bsearch(other, set->entries, set->count, sizeof *other, by_key) : NULL;
}

/* Where names repeat in several folders, the folders tell them apart. */
static lm_status key_by_path(lm_map_set *set, lm_error *err) {
    for (size_t i = 0; i < set->count; i++)
        set->entries[i].key = set->entries[i].name;
    const lm_map_entry *twice = sort(set);
    if (!twice)
        return LM_OK;
    const char *first = lm_maps_place(set, twice - 1), *second = lm_maps_place(set, twice);
    return LM_FAIL(err, LM_BAD_DATA, "%s%s%s: two maps have the id '%s'; %s", first,
                   first == second ? "" : " and ", first == second ? "" : second, twice->key,
                   set->corpus.mixture ? "score the mixture's members one by one"
                                       : "keep one of them");
}

static size_t count_found(const lm_map_set *predicted, const lm_map_set *truth, lm_split split) {
    size_t found = 0;
    for (size_t i = 0; i < truth->count; i++)
        found += truth->entries[i].split == split && find(predicted, &truth->entries[i]);
    return found;
}

/* Train is by far the largest split and the least likely, so it is listed only if need be. */
static lm_status list_truth(const lm_map_set *predicted, lm_map_set *truth, lm_error *err) {
    size_t found = 0;
    for (int split = LM_TEST; split >= LM_TRAIN && found < predicted->count; split--) {
        size_t before = truth->count;
        LM_TRY(lm_maps_list_split(truth, split, err));
        size_t here = count_found(predicted, truth, split);
        found += here;
        while (!here && truth->split == LM_SPLITS && truth->count > before)
            free(truth->entries[--truth->count].name);
    }
    return LM_OK;
}

static lm_status list_both(lm_map_set *predicted, lm_map_set *truth, lm_error *err) {
    if (predicted->split == LM_SPLITS)
        predicted->split = truth->split;
    for (lm_split split = 0; split < LM_SPLITS; split++)
        LM_TRY(lm_maps_list_split(predicted, split, err));
    bool repeats = sort(predicted);
    LM_TRY(list_truth(predicted, truth, err));
    if (sort(truth) || repeats) {
        LM_TRY(key_by_path(predicted, err));
        LM_TRY(key_by_path(truth, err));
    }
    const lm_map_set *empty = predicted->count ? truth : predicted;
    if (!empty->count && empty->split != LM_SPLITS)
        return LM_FAIL(err, LM_BAD_DATA, "%s: its %s split is empty; choose another with --split",
                       empty->path, lm_split_name(empty->split));
    return LM_OK;
}

static bool is_one_picture(const lm_map_set *set) {
    return set->count == 1 && lm_picture_is_named(set->path) && !lm_path_is_folder(set->path);
}

/* Of the entries of `set` that `other` lacks: how many, and the first. */
static size_t count_unmatched(const lm_map_set *set, const lm_map_set *other, const char **first) {
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!find(other, &set->entries[i]) && !count++)
            *first = set->entries[i].key;
    return count;
}

static lm_status check(const lm_map_set *predicted, const lm_map_set *truth, bool partial,
                       size_t *unpredicted, lm_error *err) {
    const char *stray = NULL, *missing = NULL;
    size_t strays = count_unmatched(predicted, truth, &stray);
    *unpredicted = count_unmatched(truth, predicted, &missing);
    if (strays && !(partial && strays < predicted->count)) {
        lm_error_set(err, "%s: %zu of its %zu maps, such as '%s', are not in %s", predicted->path,
                     strays, predicted->count, stray, truth->path);
        if (truth->split != LM_SPLITS && truth->corpus.shard_count)
            lm_error_append(err, "'s %s split", lm_split_name(truth->split));
        if (missing)
            lm_error_append(err, ", which has '%s' unmatched", missing);
        lm_error_append(err, "; give each prediction its sample's id, or its true file's name%s",
                        strays < predicted->count ? ", or give --partial" : "");
        return LM_BAD_DATA;
    }
    if (*unpredicted && !partial)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no prediction for %zu of the %zu maps in %s, such as '%s'; predict "
                       "them, or give --partial to score the rest",
                       predicted->path, *unpredicted, truth->count, truth->path, missing);
    return LM_OK;
}

lm_status lm_maps_join(lm_map_set *predicted, lm_map_set *truth, bool partial,
                       lm_map_matches *matches, lm_error *err) {
    LM_TRY(list_both(predicted, truth, err));
    if (is_one_picture(predicted) && is_one_picture(truth))
        predicted->entries[0].key = truth->entries[0].key;
    LM_TRY(check(predicted, truth, partial, &matches->unpredicted, err));
    if (!(matches->items = lm_alloc(predicted->count, sizeof *matches->items)))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < predicted->count; i++) {
        lm_map_match match = {&predicted->entries[i], find(truth, &predicted->entries[i])};
        if (match.truth)
            matches->items[matches->count++] = match;
    }
    matches->unmatched = predicted->count - matches->count;
    return LM_OK;
}

lm_status lm_maps_join_masks(lm_map_set *masks, lm_map_matches *matches, lm_error *err) {
    if (!masks->files.count || masks->table)
        return LM_FAIL(err, LM_BAD_USAGE, "--masks: %s is not a picture or a folder of them",
                       masks->path);
    if (sort(masks))
        LM_TRY(key_by_path(masks, err));
    bool one = is_one_picture(masks);
    for (lm_map_match *match = matches->items; match < matches->items + matches->count; match++)
        if (!(match->mask = one ? masks->entries : find(masks, match->truth)))
            return LM_FAIL(err, LM_BAD_DATA, "%s: no mask for '%s'; name each as its map is named",
                           masks->path, match->truth->key);
    return LM_OK;
}

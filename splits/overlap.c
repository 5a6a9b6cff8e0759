#include "splits/overlap.h"

#include <string.h>

#include "splits/fingerprint_file.h"

/* Starts a set of `count` sources, which the caller fills in. */
static lm_status add_set(lm_overlap *overlap, size_t count, lm_source **sources, lm_error *err) {
    size_t total = overlap->count + count;
    LM_TRY(lm_reserve(&overlap->sources, &overlap->source_capacity, total, sizeof(lm_source), err));
    LM_TRY(lm_reserve(&overlap->sets, &overlap->set_capacity, total, sizeof(int), err));
    *sources = overlap->sources + overlap->count;
    while ((size_t)overlap->count < total)
        overlap->sets[overlap->count++] = overlap->set_count;
    overlap->set_count++;
    return LM_OK;
}

lm_status lm_overlap_add(lm_overlap *overlap, const lm_source *sources, int count, lm_error *err) {
    lm_source *added;
    LM_TRY(add_set(overlap, count, &added, err));
    for (int i = 0; i < count; i++)
        added[i] = sources[i];
    return LM_OK;
}

lm_status lm_overlap_add_corpus(lm_overlap *overlap, const char *folder, const json_t *sources,
                                lm_error *err) {
    int count = (int)json_array_size(sources);
    lm_source *added;
    LM_TRY(add_set(overlap, count, &added, err));
    for (int i = 0; i < count; i++)
        if (!lm_source_parse(json_array_get(sources, i), &added[i]) || added[i].scene >= count)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: source %d of its plan is damaged; run 'lightmill verify' on it",
                           folder, i);
    return lm_fingerprints_read(folder, added, count, err);
}

void lm_overlap_merge(lm_overlap *overlap) {
    int last = --overlap->set_count, earlier = overlap->count;
    while (earlier && overlap->sets[earlier - 1] == last)
        overlap->sets[--earlier]--;
    for (int i = earlier; i < overlap->count; i++)
        overlap->sources[i].scene += earlier;
}

static lm_status join_as_told(const lm_overlap *overlap, lm_scenes *scenes, lm_error *err) {
    json_auto_t *numbers = json_object();
    json_auto_t *groups = json_object();
    for (int i = 0; i < overlap->count; i++) {
        const lm_source *source = &overlap->sources[i];
        LM_AUTO_FREE char *number = lm_format("%d %d", overlap->sets[i], source->scene);
        LM_TRY(lm_scenes_join_by_key(scenes, numbers, number, i, err));
        LM_TRY(lm_scenes_join_by_keys(scenes, groups, source->groups, i, err));
    }
    return LM_OK;
}

/* Some two members of different sets differ in split, if any two members do. One of them can always
 * be the first member or the last, since those two are of different sets. */
static void choose_witnesses(const lm_overlap *overlap, lm_shared_scene *scene) {
    int ends[] = {scene->members[0], scene->members[scene->count - 1]};
    scene->first = ends[0];
    scene->second = ends[1];
    for (int i = 0; i < 2 * scene->count && !scene->crosses; i++) {
        int a = ends[i / scene->count], b = scene->members[i % scene->count];
        scene->crosses = overlap->sets[a] != overlap->sets[b] &&
                         overlap->sources[a].split != overlap->sources[b].split;
        if (scene->crosses) {
            scene->first = a < b ? a : b;
            scene->second = a < b ? b : a;
        }
    }
}

/* Lists every scene, then keeps those whose members are of several sets. */
static void gather(lm_overlap *overlap, const lm_scenes *scenes, int *numbers) {
    lm_shared_scene *all = overlap->shared;
    int count = lm_scenes_number(scenes, numbers), *next = overlap->members;
    for (int i = 0; i < overlap->count; i++)
        all[numbers[i]].count++;
    for (lm_shared_scene *scene = all; scene < all + count; scene++) {
        scene->members = next;
        next += scene->count;
        scene->count = 0;
    }
    for (int i = 0; i < overlap->count; i++) {
        lm_shared_scene *scene = &all[numbers[i]];
        overlap->members[scene->members - overlap->members + scene->count++] = i;
    }
    for (int i = scenes->join_count - 1; i >= 0; i--) {
        lm_join join = scenes->joins[i];
        if (join.first > join.second)
            join = (lm_join){join.second, join.first, join.reason};
        if (overlap->sets[join.first] != overlap->sets[join.second])
            all[numbers[join.first]].link = join;
    }
    for (lm_shared_scene *scene = all; scene < all + count; scene++)
        if (overlap->sets[scene->members[0]] != overlap->sets[scene->members[scene->count - 1]]) {
            choose_witnesses(overlap, scene);
            all[overlap->shared_count++] = *scene;
        }
}

lm_status lm_overlap_find(lm_overlap *overlap, const lm_scene_search *search, lm_error *err) {
    LM_AUTO(lm_scenes) scenes = {0};
    LM_TRY(lm_scenes_create(overlap->count, &scenes, err));
    LM_TRY(lm_scenes_find(overlap->sources, search, &scenes, err));
    LM_TRY(join_as_told(overlap, &scenes, err));
    LM_AUTO_FREE int *numbers = lm_alloc(overlap->count, sizeof *numbers);
    overlap->members = lm_alloc(overlap->count, sizeof(int));
    overlap->shared = lm_alloc_zeroed(overlap->count, sizeof(lm_shared_scene));
    if (!numbers || !overlap->members || !overlap->shared)
        return LM_FAIL_MEMORY(err);
    gather(overlap, &scenes, numbers);
    return LM_OK;
}

void lm_overlap_free(lm_overlap *overlap) {
    free(overlap->sources);
    free(overlap->sets);
    free(overlap->shared);
    free(overlap->members);
    *overlap = (lm_overlap){0};
}

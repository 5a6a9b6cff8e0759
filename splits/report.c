#include "splits/report.h"

#include <math.h>

#include "splits/likeness.h"
#include "splits/nearest.h"
#include "splits/source.h"

static double rounded(double similarity) {
    return round(similarity * 1000) / 1000;
}

static json_t *path_json(const lm_source *source) {
    LM_AUTO_FREE char *path = lm_source_text(source->path);
    return json_string(path);
}

static json_t *pair_json(const lm_source *sources, lm_join join) {
    const lm_source *a = &sources[join.first], *b = &sources[join.second];
    return json_pack("{so so ss sf}", "first", path_json(a), "second", path_json(b), "reason",
                     lm_join_name(join.reason), "similarity",
                     rounded(lm_similarity(&a->fingerprint, &b->fingerprint)));
}

static json_t *join_json(const lm_source *sources, lm_join join) {
    json_auto_t *json = pair_json(sources, join);
    int failed = json_object_set_new(json, "scene", json_integer(sources[join.first].scene));
    return failed ? NULL : json_incref(json);
}

static json_t *neighbours_json(const lm_source *sources, lm_neighbours pair) {
    const lm_source *test = &sources[pair.test], *train = &sources[pair.train];
    return json_pack("{so si so si sf}", "test", path_json(test), "test_scene", test->scene,
                     "train", path_json(train), "train_scene", train->scene, "similarity",
                     rounded(pair.similarity));
}

lm_status lm_catalogue_report(const lm_catalogue *catalogue, json_t **report, lm_error *err) {
    const lm_source *all = catalogue->sources;
    lm_scene_search search = {NULL, catalogue->request.threads, catalogue->request.progress};
    LM_AUTO_FREE lm_neighbours *pairs = NULL;
    int pair_count;
    LM_TRY(lm_nearest_find(all, catalogue->count, &search, &pairs, &pair_count, err));
    json_t *sources = json_array(), *skipped = json_array();
    json_t *joins = json_array(), *nearest = json_array();
    int failed = 0;
    for (int i = 0; i < catalogue->count; i++)
        failed |= json_array_append_new(sources, lm_source_json(&all[i]));
    for (int i = 0; i < catalogue->skipped_count; i++)
        failed |= json_array_append_new(skipped, lm_skipped_json(&catalogue->skipped[i]));
    for (int i = 0; i < catalogue->joined.join_count; i++)
        failed |= json_array_append_new(joins, join_json(all, catalogue->joined.joins[i]));
    for (int i = 0; i < pair_count; i++)
        failed |= json_array_append_new(nearest, neighbours_json(all, pairs[i]));
    *report = json_pack("{so so so so}", "sources", sources, "skipped", skipped, "joins", joins,
                        "nearest", nearest);
    return *report && !failed ? LM_OK : LM_FAIL_MEMORY(err);
}

static json_t *shared_json(const lm_overlap *overlap, const lm_shared_scene *scene,
                           const bool *is_corpus) {
    json_auto_t *json = pair_json(overlap->sources, scene->link);
    json_auto_t *members = json_array();
    int failed = json_object_set(json, "sources", members);
    for (const int *i = scene->members; i < scene->members + scene->count; i++) {
        const lm_source *source = &overlap->sources[*i];
        int set = overlap->sets[*i];
        failed |= json_array_append_new(
            members, json_pack("{si so ss ss*}", "input", set, "path", path_json(source), "hash",
                               lm_hash_format(source->hash).text, "split",
                               is_corpus[set] ? lm_split_name(source->split) : NULL));
    }
    return failed ? NULL : json_incref(json);
}

json_t *lm_overlap_report(const lm_overlap *overlap, const bool *is_corpus) {
    json_auto_t *shared = json_array();
    for (int i = 0; i < overlap->shared_count; i++)
        if (json_array_append_new(shared, shared_json(overlap, &overlap->shared[i], is_corpus)))
            return NULL;
    return json_pack("{sO}", "shared", shared);
}

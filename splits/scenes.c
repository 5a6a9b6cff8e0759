#include "splits/scenes.h"

lm_status lm_scenes_create(int count, lm_scenes *scenes, lm_error *err) {
    *scenes = (lm_scenes){.count = count,
                          .joins = lm_alloc(count, sizeof(lm_join)),
                          .parents = lm_alloc(count, sizeof(int)),
                          .sizes = lm_alloc(count, sizeof(int))};
    if (!scenes->joins || !scenes->parents || !scenes->sizes) {
        lm_scenes_free(scenes);
        return LM_FAIL_MEMORY(err);
    }
    for (int i = 0; i < count; i++) {
        scenes->parents[i] = i;
        scenes->sizes[i] = 1;
    }
    return LM_OK;
}

void lm_scenes_free(lm_scenes *scenes) {
    free(scenes->joins);
    free(scenes->parents);
    free(scenes->sizes);
    *scenes = (lm_scenes){0};
}

int lm_scenes_root(const lm_scenes *scenes, int source) {
    while (scenes->parents[source] != source)
        source = scenes->parents[source];
    return source;
}

void lm_scenes_join(lm_scenes *scenes, lm_join join) {
    int a = lm_scenes_root(scenes, join.first), b = lm_scenes_root(scenes, join.second);
    if (a == b)
        return;
    /* The smaller goes under the larger, which keeps the way to a root short. */
    int root = scenes->sizes[a] < scenes->sizes[b] ? b : a, child = a + b - root;
    scenes->parents[child] = root;
    scenes->sizes[root] += scenes->sizes[child];
    scenes->joins[scenes->join_count++] = join;
}

lm_status lm_scenes_join_by_key(lm_scenes *scenes, json_t *firsts, const char *key, int source,
                                lm_error *err) {
    const json_t *first = json_object_get(firsts, key);
    if (first)
        lm_scenes_join(scenes, (lm_join){(int)json_integer_value(first), source, LM_JOIN_GROUP});
    else if (!key || json_object_set_new_nocheck(firsts, key, json_integer(source)) != 0)
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

lm_status lm_scenes_join_by_keys(lm_scenes *scenes, json_t *firsts, const json_t *keys, int source,
                                 lm_error *err) {
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *key = json_string_value(json_array_get(keys, i));
        LM_TRY(key ? lm_scenes_join_by_key(scenes, firsts, key, source, err) : LM_OK);
    }
    return LM_OK;
}

int lm_scenes_number(const lm_scenes *scenes, int *numbers) {
    for (int i = 0; i < scenes->count; i++)
        numbers[i] = -1;
    int count = 0;
    for (int i = 0; i < scenes->count; i++) {
        int root = lm_scenes_root(scenes, i);
        if (numbers[root] < 0)
            numbers[root] = count++;
        numbers[i] = numbers[root];
    }
    return count;
}

const char *lm_join_name(lm_join_reason reason) {
    static const char *const names[] = {"copy", "series", "frames", "group"};
    return names[reason];
}

#include "splits/scenes_find.h"

#include "splits/cache.h"
#include "splits/pairing.h"

/* Fewer are compared as quickly as they are looked up. */
enum { WORTH_REMEMBERING = 256 };

typedef struct {
    const lm_source *sources;
    lm_scenes copies;
} matching;

/* Bit i is set if the tile's source i is already known to be of the same picture as `other`. */
static uint32_t united(const matching *m, const lm_probe_tile *tile, int other) {
    uint32_t bits = 0;
#pragma omp critical(lm_copies)
    for (int i = 0, root = lm_scenes_root(&m->copies, other); i < tile->count; i++)
        bits |= (uint32_t)(lm_scenes_root(&m->copies, tile->first + i) == root) << i;
    return bits;
}

static void meet(matching *m, const lm_probe_tile *tile, int other) {
    const lm_likeness_kernels *kernels = lm_likeness_kernels_get();
    const lm_source *a = &m->sources[other];
    lm_probe probe;
    kernels->prepare(&a->fingerprint, &probe);
    /* Among thousands of frames of one view, nearly every pair matches and few need to. */
    uint32_t known = 0;
    for (int i = other < tile->first ? 0 : other + 1 - tile->first; i < tile->count; i++) {
        const lm_source *b = &m->sources[tile->first + i];
        if (known >> i & 1)
            continue;
        if (!lm_hash_equal(a->hash, b->hash)) {
            if (a->recording || b->recording ||
                !kernels->may_reach(&probe, &tile->probes[i], tile->turns, LM_LEAST_COPY))
                continue;
            double least = lm_copy_similarity(&a->fingerprint, &b->fingerprint);
            if (least > 1 ||
                !kernels->may_reach(&probe, &tile->probes[i], tile->turns, (float)least))
                continue;
            known = united(m, tile, other);
            if (known >> i & 1 || lm_similarity(&a->fingerprint, &b->fingerprint) < least)
                continue;
        }
#pragma omp critical(lm_copies)
        lm_scenes_join(&m->copies, (lm_join){other, tile->first + i, LM_JOIN_COPY});
    }
}

static void meet_earlier(void *context, const lm_probe_tile *tile) {
    for (int other = 0; other < tile->first + tile->count - 1; other++)
        meet(context, tile, other);
}

/* Which pairs were joined depends on the threads' luck, but the numbers do not. */
static lm_status number_copies(const lm_source *sources, int count, const lm_scene_search *search,
                               int *numbers, lm_error *err) {
    matching m = {sources};
    LM_TRY(lm_scenes_create(count, &m.copies, err));
    lm_pairing pairing = {sources, .count = count, .visit = meet_earlier, .context = &m};
    lm_status status = lm_pairing_run(&pairing, search, err);
    lm_scenes_number(&m.copies, numbers);
    lm_scenes_free(&m.copies);
    return status;
}

static lm_hash key_of(const lm_source *sources, int count) {
    static const char kind[] = "copies " LM_QUOTE(LM_FINGERPRINT_VERSION);
    lm_hash key = lm_hash_bytes(kind, sizeof kind);
    for (const lm_source *s = sources; s < sources + count; s++)
        key = lm_hash_join(lm_hash_join(key, s->hash),
                           lm_hash_bytes(&s->fingerprint, sizeof s->fingerprint));
    return key;
}

static lm_status join_names(const lm_source *sources, const lm_scene_search *search,
                            lm_scenes *scenes, lm_error *err) {
    int count = scenes->count + search->alias_count;
    LM_AUTO_FREE lm_source_name *names = lm_alloc(count, sizeof *names);
    if (!names)
        return LM_FAIL_MEMORY(err);
    int named = 0;
    /* The blocks of a recording share its name, and are meant to lie in different splits. */
    for (int i = 0; i < count; i++)
        if (i >= scenes->count)
            names[named++] = search->aliases[i - scenes->count];
        else if (!sources[i].recording)
            names[named++] = (lm_source_name){sources[i].path, i};
    return lm_series_join(names, named, scenes, err);
}

lm_status lm_scenes_find(const lm_source *sources, const lm_scene_search *search, lm_scenes *scenes,
                         lm_error *err) {
    int count = scenes->count;
    LM_AUTO_FREE int *numbers = lm_alloc(count, sizeof *numbers);
    LM_AUTO_FREE int *firsts = lm_alloc(count, sizeof *firsts);
    if (!numbers || !firsts)
        return LM_FAIL_MEMORY(err);
    lm_cache *cache = count >= WORTH_REMEMBERING ? search->cache : NULL;
    lm_cache_entry entry = {key_of(sources, count), {{(uint8_t *)numbers, count * sizeof(int)}}};
    if (!lm_cache_get(cache, &entry)) {
        LM_TRY(number_copies(sources, count, search, numbers, err));
        lm_cache_put(cache, &entry);
    }
    for (int i = 0, seen = 0; i < count; i++)
        if (numbers[i] < seen)
            lm_scenes_join(scenes, (lm_join){firsts[numbers[i]], i, LM_JOIN_COPY});
        else
            firsts[seen++] = i;
    return join_names(sources, search, scenes, err);
}

#include "splits/nearest.h"

#include "splits/pairing.h"

typedef struct {
    const lm_source *sources;
    int count;
    lm_neighbours *pairs; /* one a test source */
} hunt;

static void meet_training(void *context, const lm_probe_tile *tile) {
    const hunt *h = context;
    const lm_likeness_kernels *kernels = lm_likeness_kernels_get();
    for (int train = 0; train < h->count; train++) {
        if (h->sources[train].split != LM_TRAIN)
            continue;
        const lm_fingerprint *print = &h->sources[train].fingerprint;
        lm_probe probe;
        kernels->prepare(print, &probe);
        for (int i = 0; i < tile->count; i++) {
            lm_neighbours *pair = &h->pairs[tile->first + i];
            /* Above 0, or a featureless panorama would be compared in full with every other. */
            float least = (float)pair->similarity + 1e-6f;
            if (pair->train >= 0 &&
                !kernels->may_reach(&probe, &tile->probes[i], tile->turns, least))
                continue;
            double similarity = lm_similarity(&h->sources[pair->test].fingerprint, print);
            if (pair->train < 0 || similarity > least)
                *pair = (lm_neighbours){pair->test, train, similarity};
        }
    }
}

static int closest_first(const void *first, const void *second) {
    const lm_neighbours *a = first, *b = second;
    int order = (a->similarity < b->similarity) - (a->similarity > b->similarity);
    return order ? order : a->test - b->test;
}

lm_status lm_nearest_find(const lm_source *sources, int count, const lm_scene_search *search,
                          lm_neighbours **pairs, int *pair_count, lm_error *err) {
    LM_AUTO_FREE int *tests = lm_alloc(count, sizeof *tests);
    LM_AUTO_FREE bool *listed = lm_alloc_zeroed(count, sizeof *listed);
    hunt h = {sources, count, *pairs = lm_alloc(count, sizeof **pairs)};
    if (!tests || !listed || !h.pairs)
        return LM_FAIL_MEMORY(err);
    lm_pairing pairing = {sources, tests, .visit = meet_training, .context = &h};
    for (int i = 0; i < count; i++)
        if (sources[i].split == LM_TEST) {
            h.pairs[pairing.count] = (lm_neighbours){i, -1};
            tests[pairing.count++] = i;
        }
    LM_TRY(lm_pairing_run(&pairing, search, err));
    qsort(h.pairs, pairing.count, sizeof *h.pairs, closest_first);
    *pair_count = 0;
    for (const lm_neighbours *pair = h.pairs; pair < h.pairs + pairing.count; pair++) {
        if (pair->train >= 0 && !listed[sources[pair->test].scene])
            h.pairs[(*pair_count)++] = *pair;
        listed[sources[pair->test].scene] = true;
    }
    return LM_OK;
}

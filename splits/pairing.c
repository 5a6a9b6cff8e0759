#include "splits/pairing.h"

#include "core/geometry.h"
#include "core/loop.h"

/* Fewer are done in a moment, and need no progress report. */
enum { MANY = 2000 };

static void visit_tile(const lm_pairing *pairing, const lm_probe_turns *turns, int first,
                       int count) {
    lm_probe_tile tile = {.turns = turns, .first = first, .count = count};
    for (int i = 0; i < count; i++) {
        int source = pairing->rows ? pairing->rows[first + i] : first + i;
        lm_likeness_kernels_get()->prepare(&pairing->sources[source].fingerprint, &tile.probes[i]);
    }
    pairing->visit(pairing->context, &tile);
}

lm_status lm_pairing_run(const lm_pairing *pairing, const lm_scene_search *search, lm_error *err) {
    lm_probe_turns turns;
    lm_probe_turns_fill(&turns);
    lm_loop loop = {(pairing->count + LM_PROBE_TILE - 1) / LM_PROBE_TILE,
                    err,
                    1,
                    pairing->count >= MANY ? search->progress : NULL,
                    "panoramas compared",
                    .total = pairing->count};
#pragma omp parallel num_threads(lm_cpu_threads(search->threads))
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        const int end = pairing->count - (int)turn.index * LM_PROBE_TILE,
                  count = LM_MIN(end, LM_PROBE_TILE);
        visit_tile(pairing, &turns, end - count, count);
        turn.units = count;
    }
    return loop.status;
}

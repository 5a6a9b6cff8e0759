#include "splits/pairing.h"

#include <stdatomic.h>

#include "core/geometry.h"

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
    atomic_bool stopped = false;
    int done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(search->threads))
    for (int end = pairing->count; end > 0; end -= LM_PROBE_TILE) {
        if (stopped)
            continue;
        int count = LM_MIN(end, LM_PROBE_TILE);
        visit_tile(pairing, &turns, end - count, count);
#pragma omp critical(lm_pairing)
        if (pairing->count >= MANY && !lm_progress_step(search->progress, "panoramas compared",
                                                        done += count, pairing->count))
            stopped = true;
    }
    return stopped ? LM_FAIL(err, LM_STOPPED, "stopped while comparing the panoramas") : LM_OK;
}

/* Compares many fingerprints with many, on all threads, in tiles that fit the processor's cache. */
#ifndef LM_SPLITS_PAIRING_H
#define LM_SPLITS_PAIRING_H

#include "splits/likeness.h"
#include "splits/scenes_find.h"

enum { LM_PROBE_TILE = 32 };

/* The sources listed from `rows[first]` on, made ready to meet others. */
typedef struct {
    lm_probe probes[LM_PROBE_TILE];
    const lm_probe_turns *turns;
    int first, count;
} lm_probe_tile;

typedef struct {
    const lm_source *sources;
    const int *rows; /* indices into `sources`; NULL for 0, 1, 2, ... */
    int count;
    /* Called from several threads at once, later tiles first. */
    void (*visit)(void *context, const lm_probe_tile *tile);
    void *context;
} lm_pairing;

lm_status lm_pairing_run(const lm_pairing *pairing, const lm_scene_search *search,
                         lm_error *err) LM_CHECKED;

#endif

/* A recipe at work: turns spans of a plan into finished samples in memory, and hands them to a
 * sink. It knows nothing of shards or threads. */
#ifndef LM_GEN_RENDERER_H
#define LM_GEN_RENDERER_H

#include "gen/config.h"
#include "store/plan.h"

/* Borrows the config, and stays where it was opened. Threads share it. Start it zeroed. */
typedef struct {
    const lm_config *config;
    lm_fields fields;
    lm_needs needs;
    void *state;
} lm_renderer;

lm_status lm_renderer_open(const lm_config *config, lm_renderer *renderer,
                           lm_error *err) LM_CHECKED;
void lm_renderer_free(lm_renderer *renderer);

/* Loads and prepares one source. The result is for the recipe's `release`; a failure leaves none.
 */
lm_status lm_renderer_prepare(const lm_renderer *renderer, const lm_catalogue *catalogue,
                              int source, void **prepared, lm_error *err) LM_CHECKED;

/* Consecutive samples of one run. */
typedef struct {
    const lm_share *share;
    int64_t ordinal;
    int count;
} lm_span;

/* The longest span that starts at `position`, which lies in `share`, and stops before `end`. */
lm_span lm_span_at(const lm_share *share, int run_length, int64_t position, int64_t end);

typedef struct {
    /* `index` counts within the span. `sample` is laid out by the renderer's fields, and lasts
     * until this returns. */
    lm_status (*take)(void *context, int index, const uint8_t *sample, lm_error *err);
    void *context;
    void (*fetched)(void *context); /* may be NULL; see lm_needs */
} lm_sink;

/* One thread's memory for rendering. Start it zeroed. */
typedef struct {
    const lm_renderer *renderer;
    const lm_catalogue *catalogue;
    void *scratch;
    uint8_t *sample;
} lm_easel;

lm_status lm_easel_create(const lm_renderer *renderer, const lm_catalogue *catalogue,
                          lm_easel *easel, lm_error *err) LM_CHECKED;
/* A span that starts inside its run is rendered from the run's start, unless samples are
 * independent. */
lm_status lm_easel_render(lm_easel *easel, const lm_plan *plan, lm_span span, const void *prepared,
                          lm_sink sink, lm_error *err) LM_CHECKED;
void lm_easel_free(lm_easel *easel);

#endif

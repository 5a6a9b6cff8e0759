/* Debevec's differential rendering: a scene is traced with and without an object, by the same paths
 * until they meet it. Two results are equal, bit for bit, in a pixel none of whose paths did, and
 * do not depend on the threads. */
#ifndef LM_RELIGHT_TRACE_DIFFERENTIAL_H
#define LM_RELIGHT_TRACE_DIFFERENTIAL_H

#include "core/progress.h"
#include "relight/trace/environment.h"
#include "relight/trace/viewpoint.h"

/* All is borrowed, and in one frame. */
typedef struct {
    const lm_scene *object;
    /* What the photograph shows already. It blocks and bounces light, but its hair does not. May be
     * NULL. */
    const lm_scene *surroundings;
    const lm_environment *environment;
    lm_viewpoint viewpoint;
    int samples, threads;
    int bounces; /* the most surfaces that a path meets: 1 is direct light, and 0 no limit */
    /* Otherwise a sharp highlight that a diffuse bounce finds is widened. That blurs caustics,
     * which take thousands of samples to be more than sparks. */
    bool sharp_caustics;
    uint64_t seed;
    const uint8_t *wanted;       /* a byte a pixel, 0 to leave it untraced and zero; NULL for all */
    const lm_progress *progress; /* may be NULL */
    /* NULL; or two maps of the environment's size, each of which lights the same paths in its
     * place. */
    const lm_image *pair;
} lm_tracing;

static inline int lm_tracing_maps(const lm_tracing *tracing) {
    return tracing->pair ? 2 : 1;
}

/* Each is a sum over some of a pixel's rays, divided by the number of all its rays. A ray that
 * meets nothing adds nothing. Start it zeroed, and free it even if rendering fails. */
typedef struct {
    lm_image object;  /* RGBA, of the rays that meet the object first: light times alpha, alpha */
    lm_image with;    /* RGB, of the other rays; empty without surroundings */
    lm_image without; /* the same rays, had the object not been there */
    lm_image cover;   /* one channel: the share that meets the surroundings first */
} lm_layers;

/* Fills one `layers` for each map. */
lm_status lm_render_layers(const lm_tracing *tracing, lm_layers *layers, lm_error *err) LM_CHECKED;
void lm_layers_free(lm_layers *layers);

#endif

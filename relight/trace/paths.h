/* A batch of paths, each at a point, and the arithmetic of one step onwards. wave.c drives it. */
#ifndef LM_RELIGHT_TRACE_PATHS_H
#define LM_RELIGHT_TRACE_PATHS_H

#include "relight/trace/light_pool.h"
#include "relight/trace/scene.h"

/* What a path takes from one point to the next. */
typedef struct {
    uint32_t key[LM_BATCH];    /* random, and the same for all of a pixel's paths */
    uint32_t sample[LM_BATCH]; /* which of those it is */
    lm_batch3 carried;         /* the share of the point's light that reaches the camera */
} lm_path_states;

typedef struct {
    lm_points points;
    lm_batch3 flat;
    float clearance[LM_BATCH]; /* how far off the surface a ray starts */
    lm_path_states states;
} lm_paths;

/* One ray from each point. */
typedef struct {
    lm_rays rays;
    unsigned worthwhile; /* the lanes in which to trace it */
    lm_arrivals sky;     /* where it ends if it escapes; its radiance is not kept */
    lm_batch3 light;     /* the share of that radiance which the camera gains */
    /* Of the rays that the points drew: */
    lm_batch3 carried;       /* if it meets something */
    float density[LM_BATCH]; /* with which it was drawn */
    unsigned surviving;      /* the lanes that go on then */
} lm_departure;

/* Each point's rays to the lights: one into each of `count` equal parts of the pool. */
typedef struct {
    int count;
    uint32_t choice[LM_BATCH];
    lm_batch2 luck;
} lm_aims;

typedef struct {
    /* For each `purpose`, a pixel's samples cover the unit square evenly, and unlike for any other:
     * Sobol's points, shuffled and scrambled as Burley does it. */
    void (*numbers)(const lm_path_states *states, uint32_t purpose, lm_batch2 drawn);
    /* Makes the normals that lm_surface_read left into unit vectors on the viewer's side. */
    void (*orient)(lm_paths *paths);
    /* Draws one ray by the point's scattering, and chooses the lights. `bounce` counts from 0, and
     * uses purposes from 1. */
    void (*scatter)(const lm_paths *paths, const lm_environment *environment, int bounce,
                    lm_aims *aims, lm_departure *by_point);
    /* One of the rays to those lights, complete. */
    void (*aim)(const lm_paths *paths, const lm_light_pool *pool, const lm_aims *aims, int which,
                lm_departure *by_light);
    /* Completes the share of `by_point`, best after tracing it. The balance heuristic weighs the
     * two kinds of ray. */
    void (*collect)(const lm_environment *environment, const lm_aims *aims, lm_departure *by_point);
} lm_paths_kernels;
LM_DECLARE_KERNELS(lm_paths_kernels)

#endif

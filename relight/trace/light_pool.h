/* An environment's light, drawn once for a whole picture and sorted into a k-d tree. Each half,
 * quarter and so on of the pool is then a compact part of the sky with an equal chance, so a few
 * evenly spaced draws visit each lamp in proportion. */
#ifndef LM_RELIGHT_TRACE_LIGHT_POOL_H
#define LM_RELIGHT_TRACE_LIGHT_POOL_H

#include "relight/trace/environment.h"

/* Rays to the lights from a path's first point, where most of a picture's noise arises. Later
 * points send one. */
enum { LM_FIRST_LIGHTS = 2 };

typedef struct {
    float direction[3], density;
    int32_t texel;
    float strength; /* about what it gives a surface that faces it */
} lm_pooled_light;

/* Start it zeroed, and free it even if creating it fails. */
typedef struct {
    int count; /* a power of two */
    lm_pooled_light *lights;
} lm_light_pool;

/* For pixels that take this many samples. */
lm_status lm_light_pool_create(const lm_environment *environment, int samples, uint64_t seed,
                               lm_light_pool *pool, lm_error *err) LM_CHECKED;
void lm_light_pool_free(lm_light_pool *pool);

#endif

/* The paths of some hundreds of camera rays, which advance together, so that batches stay full as
 * paths end. One thread's. */
#ifndef LM_RELIGHT_TRACE_WAVE_H
#define LM_RELIGHT_TRACE_WAVE_H

#include "core/vector.h"
#include "relight/trace/differential.h"
#include "relight/trace/paths.h"

enum { LM_WAVE_RAYS = 512 };

/* What one camera ray brings back: RGB with the object and without it. The fourth value of `with`
 * is 1 if it met the object first, and then `without` is 0; that of `without` is 1 if it met the
 * surroundings first. */
typedef struct {
    lm_v4 with, without;
} lm_ray_light;

typedef struct lm_wave lm_wave;

/* Borrows both. Release it with free(); NULL if memory ran out. */
lm_wave *lm_wave_create(const lm_tracing *tracing, const lm_light_pool *pool);
/* Adds some of a pixel's samples, which must fit. */
void lm_wave_add(lm_wave *wave, int x, int y, int first, int count);
/* Follows them all, and empties the wave. The results are in their order, and last until the next
 * sample is added. A second map's begin LM_WAVE_RAYS on. */
const lm_ray_light *lm_wave_run(lm_wave *wave);

#endif

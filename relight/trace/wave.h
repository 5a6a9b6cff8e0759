/* The paths of some hundreds of camera rays, which advance together, so that batches stay full as
 * paths end. One thread's. */
#ifndef LM_RELIGHT_TRACE_WAVE_H
#define LM_RELIGHT_TRACE_WAVE_H

#include "relight/trace/differential.h"

enum { LM_WAVE_RAYS = 512 };

/* What one camera ray brings back. */
typedef struct {
    float with[3], without[3];
    bool covered; /* it met the object first, and `without` is 0 */
} lm_ray_light;

typedef struct lm_wave lm_wave;

/* Borrows `tracing`. Release it with free(); NULL if memory ran out. */
lm_wave *lm_wave_create(const lm_tracing *tracing);
/* Adds some of a pixel's samples, which must fit. */
void lm_wave_add(lm_wave *wave, int x, int y, int first, int count);
/* Follows them all, and empties the wave. The results are in their order, and last until the next
 * sample is added. */
const lm_ray_light *lm_wave_run(lm_wave *wave);

#endif

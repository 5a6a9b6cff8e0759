/* How an object changes the light on the ground, pixel by pixel. Both results are RGB irradiance at
 * the image's size, 0 above the horizon, and go on behind the object. */
#ifndef LM_GEN_INSERTION_SHADE_H
#define LM_GEN_INSERTION_SHADE_H

#include "gen/insertion/beams.h"
#include "gen/insertion/tableau.h"
#include "relight/trace/differential.h"

/* The light that the object blocks. All pixels share the beams, so it has no grain,
 * and is exactly 0 where none is blocked. */
lm_status lm_ground_shadow(const lm_beams *beams, const lm_tableau *tableau, lm_image *lost,
                           lm_error *err) LM_CHECKED;

/* The light that the object sends to the ground. It is smooth, so it is traced at every few pixels,
 * and only towards the object. `tracing` has the scenes, light, bounces and seed. The object's
 * sheen is widened meanwhile, as the tracer does it after a diffuse bounce: a sharp caustic would
 * come as a few blots. */
lm_status lm_ground_bounce(const lm_tableau *tableau, lm_tracing tracing, lm_image *gained,
                           lm_error *err) LM_CHECKED;

#endif

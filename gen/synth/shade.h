/* The look of a set along one ray: direct light with soft shadows, ambient light that dims in
 * corners, one glossy reflection, and haze. Nothing is sampled at random, so there is no noise. */
#ifndef LM_GEN_SYNTH_SHADE_H
#define LM_GEN_SYNTH_SHADE_H

#include "gen/synth/set.h"

/* The radiance that the eye sees, without the lamps' own discs. `spread` is a texel's angle. */
lm_v4 lm_shade_ray(const lm_set *set, lm_vec3 direction, double spread);

#endif

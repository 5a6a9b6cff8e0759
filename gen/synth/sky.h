/* All that is too far away to be a solid: air, clouds, stars and hills. The sun's own disc is not
 * part of it. */
#ifndef LM_GEN_SYNTH_SKY_H
#define LM_GEN_SYNTH_SKY_H

#include "core/random.h"
#include "gen/synth/finish.h"

typedef enum { LM_SKY_DAY, LM_SKY_GOLDEN, LM_SKY_DUSK, LM_SKY_NIGHT } lm_sky_hour;

typedef struct {
    lm_vec3 sun;    /* towards the sun or moon */
    lm_v4 sunlight; /* its flux */
    lm_v4 zenith, horizon, glow, cloud, hill;
    double cloud_cover, cloud_scale, hill_height, noise_offset;
    bool stars;
} lm_sky;

/* The hills stay below the sun. */
lm_sky lm_sky_draw(lm_sky_hour hour, lm_vec3 sun, lm_random *random);
lm_v4 lm_sky_radiance(const lm_sky *sky, lm_vec3 direction);
/* The colour that distant things fade to in that direction. */
lm_v4 lm_sky_haze(const lm_sky *sky, lm_vec3 direction);
/* The sky's mean radiance, roughly. */
lm_v4 lm_sky_mean(const lm_sky *sky);

#endif

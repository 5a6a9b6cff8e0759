/* The light that a panorama sheds on level ground, as a few parallel beams: Debevec's median cut of
 * its upper half. */
#ifndef LM_GEN_INSERTION_BEAMS_H
#define LM_GEN_INSERTION_BEAMS_H

#include "core/geometry.h"
#include "core/image.h"

typedef struct {
    lm_vec3 direction; /* towards the light, in the panorama's frame */
    float irradiance[3];
} lm_beam;

/* Owns its items. Zeroed is empty. */
typedef struct {
    int count;
    lm_beam *items;
    float irradiance[3]; /* their sum */
} lm_beams;

/* At most `most` beams, from an RGB lat-long map. Free them even if this fails. */
lm_status lm_beams_cut(const lm_image *map, int most, lm_beams *beams, lm_error *err) LM_CHECKED;
void lm_beams_free(lm_beams *beams);

/* Point `index` of a sequence, any stretch of which covers the unit square evenly. Roberts's. */
static inline void lm_beam_offset(int index, double *x, double *y) {
    *x = fmod(0.5 + index * 0.7548776662, 1);
    *y = fmod(0.5 + index * 0.5698402910, 1);
}

#endif

/* What stands along a room's walls. */
#ifndef LM_GEN_SYNTH_FURNITURE_H
#define LM_GEN_SYNTH_FURNITURE_H

#include "gen/synth/set.h"

typedef struct {
    lm_finish wood, cloth, trim;
} lm_decor;

/* A stretch of wall. In its frame x runs along the wall from the middle of the stretch, y is up and
 * z points into the room. */
typedef struct {
    lm_set *set;
    const lm_decor *decor;
    lm_vec3 middle, inward;
    double half_width;
    lm_finish wall;
} lm_bay;

/* From the bay's frame to the set's. */
lm_vec3 lm_bay_point(const lm_bay *bay, lm_vec3 p);
/* Builds the wall, with one piece of furniture or a door against it. */
void lm_bay_furnish(const lm_bay *bay);
/* Builds the wall around a window, and gives the point of its glass that is best to look through.
 */
lm_vec3 lm_bay_glaze(const lm_bay *bay);
/* A table on four legs, with something on it. */
void lm_bay_add_table(const lm_bay *bay, lm_vec3 low, lm_vec3 high);

#endif

/* How much of each lamp's image a panorama calls for: its radiance over the lamp's Voronoi cell,
 * divided by pi. Directions that no lamp stands for are left out: see relight/voronoi.h. */
#ifndef LM_RELIGHT_WEIGHTS_H
#define LM_RELIGHT_WEIGHTS_H

#include "core/geometry.h"
#include "core/image.h"

/* The share of each texel of a lat-long map that each lamp stands for. */
typedef struct lm_cells lm_cells;

/* `to_map` takes the lamps' frame to the map's. */
lm_status lm_cells_create(const lm_vec3 *lamps, int count, const lm_mat3 *to_map, lm_size map,
                          int threads, lm_cells **cells, lm_error *err) LM_CHECKED;
void lm_cells_free(lm_cells *cells);

/* Writes an RGB weight for each lamp, from an RGB map of that size which has slack. Returns the
 * share of the map's luminous flux that was left out. */
double lm_cells_weigh(const lm_cells *cells, const float *map, float *weights);

#endif

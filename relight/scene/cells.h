/* The sphere cut into cells of nearly equal area, each an unknown light of even radiance. */
#ifndef LM_RELIGHT_SCENE_CELLS_H
#define LM_RELIGHT_SCENE_CELLS_H

#include "core/geometry.h"
#include "core/image.h"

enum { LM_FEWEST_CELLS = 16, LM_MOST_CELLS = 512 };

/* A cell is the texels of a lat-long grid that lie nearest to a point of a Fibonacci lattice. It
 * owns its arrays. Start it zeroed, and free it even if creating it fails. */
typedef struct {
    int count;
    lm_vec3 centres[LM_MOST_CELLS];
    double areas[LM_MOST_CELLS];
    uint16_t *owners;  /* of each texel */
    uint8_t *adjacent; /* count x count */
    /* Directions that cover the sphere evenly. Cell k has those from starts[k] to starts[k + 1]. */
    lm_vec3 *directions;
    int starts[LM_MOST_CELLS + 1];
} lm_light_cells;

lm_status lm_light_cells_create(int count, lm_light_cells *cells, lm_error *err) LM_CHECKED;
void lm_light_cells_free(lm_light_cells *cells);
/* The RGB lat-long map in which each cell has its radiance. */
lm_status lm_light_cells_paint(const lm_light_cells *cells, const double (*radiance)[3],
                               lm_image *map, lm_error *err) LM_CHECKED;

#endif

/* An image of the sphere made ready to be sampled in any direction, for core/layout.c. Each sheet,
 * which is a cube face or else the whole image, has a border of one texel from its neighbours on
 * the sphere, so interpolation never meets an edge. */
#ifndef LM_CORE_ATLAS_H
#define LM_CORE_ATLAS_H

#include "core/cpu.h"
#include "core/layout.h"

enum { LM_ATLAS_TILE = 16, LM_ATLAS_CELL = 8 };

typedef struct {
    lm_layout layout;
    const lm_cube *cube; /* NULL unless the layout is a cube */
    lm_size sheet;       /* without the border */
} lm_projection;

typedef struct {
    lm_projection projection;
    lm_image texels; /* the sheets, one below another */
    /* For each square of LM_ATLAS_CELL texels: whether one in or near it outshines a neighbour by
     * so much of the flux that it must be sampled finely. */
    bool *bright;
    int cells_across;
} lm_atlas;

static inline int lm_projection_sheets(const lm_projection *projection) {
    return projection->cube ? LM_CUBE_FACES : 1;
}
/* The top left pixel of a sheet in an image laid out by `projection`. */
float *lm_projection_corner(const lm_projection *projection, const lm_image *image, int sheet);

void lm_atlas_free(lm_atlas *atlas);
lm_status lm_atlas_create(lm_atlas *atlas, const lm_array *image, lm_projection projection,
                          int threads, lm_error *err) LM_CHECKED;

/* A square of LM_ATLAS_TILE pixels on one sheet of the target, or what the sheet has of it. */
typedef struct {
    const lm_projection *target;
    int sheet, left, top;
} lm_atlas_tile;

typedef struct {
    void (*draw)(const lm_atlas *atlas, lm_atlas_tile tile, lm_image *out);
} lm_atlas_kernels;
LM_DECLARE_KERNELS(lm_atlas_kernels)

#endif

/* A preconditioner for the matting Laplacian. The errors that sweeps over pixels barely reduce are
 * not smooth: they are smoothly varying affine functions of colour. So a node of a coarse grid
 * holds such a function, as four coefficients of (R, G, B, 1), and it is these that are
 * interpolated. The first grid has a node every four pixels, and each further one every second
 * node. Grids are in doubles, since nearby colours are almost equal. */
#ifndef LM_MATTING_MULTIGRID_H
#define LM_MATTING_MULTIGRID_H

#include "matting/laplacian.h"

enum { LM_NODE_PITCH = 4, LM_NODE_LINKS = 5, LM_MOST_GRIDS = 16 };

typedef struct {
    lm_d4 rows[4];
} lm_block;

/* A node's part of the Galerkin matrix. Its links are to itself and to the nodes at the right,
 * lower left, bottom and lower right; the other four are those nodes' own, transposed. */
typedef struct {
    lm_block links[LM_NODE_LINKS], inverse;
} lm_node;

/* Only nodes that touch an unknown pixel are kept. The arrays by place have a margin of two. */
typedef struct {
    lm_size size;
    int stride;
    lm_stripes stripes;
    int *places;            /* of each node */
    lm_node *nodes;         /* node -1 is all zeros */
    int *numbers;           /* by place: its node, or -1 */
    lm_d4 *values, *wanted; /* by place: the solution so far, and the right-hand side */
} lm_grid;

typedef struct {
    const lm_laplacian *matrix;
    int count;
    lm_grid grids[LM_MOST_GRIDS];
} lm_multigrid;

/* Borrows `matrix`. It must be freed even if this fails. */
lm_status lm_multigrid_create(lm_multigrid *multigrid, const lm_laplacian *matrix,
                              lm_error *err) LM_CHECKED;
void lm_multigrid_free(lm_multigrid *multigrid);
/* One symmetric cycle: the matrix's plane, which must be 0, becomes roughly A^-1 `residual`. */
void lm_multigrid_cycle(const lm_multigrid *multigrid, const lm_v8 *residual, lm_v8 *scratch);

static inline int lm_grid_place(const lm_grid *grid, int x, int y) {
    return (y + 2) * grid->stride + x + 2;
}

/* The context of the kernels' work on a stripe of the finer level: `matrix` or `fine`. */
typedef struct {
    const lm_laplacian *matrix;
    const lm_grid *fine, *coarse;
    const lm_v8 *wanted, *got; /* of the pixels */
} lm_grid_pass;

/* What passes between a level and the next coarser one. */
typedef struct {
    lm_stripe_work *project; /* adds to the coarse links */
    lm_stripe_work *gather;  /* adds the residual to the coarse right-hand side */
    lm_stripe_work *correct; /* adds the coarse solution */
} lm_grid_transfers;

typedef struct {
    lm_grid_transfers pixels, nodes;
    lm_stripe_work *invert, *forwards, *backwards; /* on `fine` */
} lm_multigrid_kernels;
LM_DECLARE_KERNELS(lm_multigrid_kernels)

#endif

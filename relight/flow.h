/* Smooth motion within a picture, as shifts on a coarse grid. */
#ifndef LM_RELIGHT_FLOW_H
#define LM_RELIGHT_FLOW_H

#include "core/image.h"

enum { LM_FLOW_CELLS = 32, LM_FLOW_NODES = (LM_FLOW_CELLS + 1) * (LM_FLOW_CELLS + 1) };

/* Nodes span the picture from edge to edge, row by row. What is at a node in the reference lies
 * this far to the right and down in the other picture, in pixels of the full size. */
typedef struct {
    float at[LM_FLOW_NODES][2];
} lm_flow;

/* a + share (b - a) */
void lm_flow_blend(const lm_flow *a, const lm_flow *b, float share, lm_flow *blend);
/* Replaces `image` by what the reference's pixels show in it. */
lm_status lm_flow_undo(const lm_flow *flow, lm_image *image, lm_error *err) LM_CHECKED;

/* The flow along one row of a picture of any size. */
typedef struct {
    int row;         /* of nodes above */
    float down;      /* the share of those below */
    float per_pixel; /* cells */
    float at[LM_FLOW_CELLS + 1][2];
} lm_flow_row;

lm_flow_row lm_flow_row_at(const lm_flow *flow, lm_size size, int y);

/* Gives the cell of pixel `x`, and in `across` the share of its right-hand nodes. */
static inline int lm_flow_row_sample(const lm_flow_row *row, int x, float *across, float shift[2]) {
    float place = ((float)x + 0.5f) * row->per_pixel;
    int cell = (int)place;
    *across = place - (float)cell;
    for (int k = 0; k < 2; k++)
        shift[k] = row->at[cell][k] + *across * (row->at[cell + 1][k] - row->at[cell][k]);
    return cell;
}

/* Catmull-Rom, which keeps hair sharp; the edges repeat. */
void lm_flow_sample(const lm_image *image, float x, float y, float *out);

#endif

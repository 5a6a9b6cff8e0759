/* Least squares over a graph whose nodes are 3-vectors and whose edges say how two should differ.
 * It settles both the turns and the log gains of a mosaic's photographs. */
#ifndef LM_GEN_PHONE_MOSAIC_GRAPH_H
#define LM_GEN_PHONE_MOSAIC_GRAPH_H

#include "core/memory.h"
#include "core/rotation.h"

typedef struct {
    int a, b;           /* a negative node is held at 0 */
    lm_vec3 difference; /* a - b */
    lm_mat3 weight;     /* symmetric */
} lm_graph_edge;

/* Fills `count` nodes. Each needs an edge of full rank to a held node, however weak. */
lm_status lm_graph_solve(const lm_graph_edge *edges, int edge_count, lm_vec3 *nodes, int count,
                         lm_error *err) LM_CHECKED;

#endif

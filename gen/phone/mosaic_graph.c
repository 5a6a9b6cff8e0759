#include "gen/phone/mosaic_graph.h"

/* Conjugate gradients, scaled by each node's own block. */
typedef struct {
    lm_vec3 residual, scaled, direction, response;
    lm_mat3 block;
} node;

static void add(lm_vec3 *sum, lm_vec3 v, double scale) {
    *sum = lm_vec3_add(*sum, lm_vec3_scale(v, scale));
}

static double scale_residuals(node *nodes, int count) {
    double energy = 0;
    for (node *n = nodes; n < nodes + count; n++) {
        if (!lm_mat3_solve(&n->block, n->residual, 0, &n->scaled))
            n->scaled = (lm_vec3){0};
        energy += lm_vec3_dot(n->residual, n->scaled);
    }
    return energy;
}

lm_status lm_graph_solve(const lm_graph_edge *edges, int edge_count, lm_vec3 *nodes, int count,
                         lm_error *err) {
    /* The one before the first stands for all held nodes, and its direction stays 0. */
    LM_AUTO_FREE node *all = lm_alloc_zeroed(count + 1, sizeof *all);
    if (!all)
        return LM_FAIL_MEMORY(err);
    node *work = all + 1;
    for (const lm_graph_edge *e = edges; e < edges + edge_count; e++) {
        node *a = &work[LM_MAX(e->a, -1)], *b = &work[LM_MAX(e->b, -1)];
        lm_vec3 pull = lm_mat3_apply(&e->weight, e->difference);
        add(&a->residual, pull, 1), add(&b->residual, pull, -1);
        lm_mat3_add_scaled(&a->block, &e->weight, 1), lm_mat3_add_scaled(&b->block, &e->weight, 1);
    }
    double energy = scale_residuals(work, count), enough = energy * 1e-18 + 1e-30;
    for (int i = 0; i < count; i++)
        nodes[i] = (lm_vec3){0}, work[i].direction = work[i].scaled;
    for (int round = 0; round < 6 * count + 20 && energy > enough; round++) {
        for (int i = 0; i < count; i++)
            work[i].response = (lm_vec3){0};
        for (const lm_graph_edge *e = edges; e < edges + edge_count; e++) {
            node *a = &work[LM_MAX(e->a, -1)], *b = &work[LM_MAX(e->b, -1)];
            lm_vec3 push = lm_mat3_apply(&e->weight, lm_vec3_sub(a->direction, b->direction));
            add(&a->response, push, 1), add(&b->response, push, -1);
        }
        double curvature = 0, before = energy;
        for (int i = 0; i < count; i++)
            curvature += lm_vec3_dot(work[i].direction, work[i].response);
        if (!(curvature > 0))
            break;
        for (int i = 0; i < count; i++) {
            add(&nodes[i], work[i].direction, energy / curvature);
            add(&work[i].residual, work[i].response, -energy / curvature);
        }
        energy = scale_residuals(work, count);
        for (int i = 0; i < count; i++)
            work[i].direction =
                lm_vec3_add(work[i].scaled, lm_vec3_scale(work[i].direction, energy / before));
    }
    return LM_OK;
}

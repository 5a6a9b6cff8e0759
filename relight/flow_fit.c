/* Gauss-Newton from coarse to fine. Each step gathers the pixels' equations at the nodes, fits the
 * affine motion to them, and relaxes the nodes' departures from it against their neighbours'. */
#include "relight/flow_fit.h"

#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "core/resize.h"

enum { FINEST = 768, COARSEST = 12, SIDE = LM_FLOW_CELLS + 1, RELAXATIONS = 60 };

/* A node's ties to its neighbours, against what the average node's pixels say. */
static const double STIFFNESS = 0.15;

/* What a node's pixels ask of its shift u: a u = b. */
typedef struct {
    double a[2][2], b[2];
} equations;

typedef struct {
    const lm_image *reference, *moved, *matte;
    float scale[2]; /* this level's pixels in a full one */
    float gain;     /* evens out flicker */
    float spread;   /* of the differences that are left */
    equations nodes[LM_FLOW_NODES];
} level;

lm_status lm_flow_pyramid_create(const lm_image *image, lm_flow_pyramid *pyramid, lm_error *err) {
    pyramid->full = (lm_size){image->width, image->height};
    lm_image *first = &pyramid->levels[pyramid->count++];
    LM_TRY(lm_resize(image, lm_size_within(pyramid->full, FINEST), first, err));
    for (size_t i = 0; image->channels == 3 && i < lm_image_area(first); i++)
        first->pixels[i] = sqrtf(lm_luminance(first->pixels + 3 * i));
    first->channels = 1;
    for (int side = LM_MAX(first->width, first->height) / 2; side >= COARSEST; side /= 2) {
        lm_image *next = &pyramid->levels[pyramid->count++];
        LM_TRY(lm_resize(next - 1, lm_size_within(pyramid->full, side), next, err));
    }
    return LM_OK;
}

void lm_flow_pyramid_free(lm_flow_pyramid *pyramid) {
    for (int i = 0; i < pyramid->count; i++)
        lm_image_free(&pyramid->levels[i]);
    pyramid->count = 0;
}

static void add_pixel(equations *node, float weight, const float slope[2], float miss) {
    for (int j = 0; j < 2; j++) {
        node->b[j] -= weight * slope[j] * miss;
        for (int k = 0; k < 2; k++)
            node->a[j][k] += weight * slope[j] * slope[k];
    }
}

/* Leaves the equations for a change in each node's shift. */
static void gather(level *l, lm_flow_fit *fit) {
    memset(l->nodes, 0, sizeof l->nodes);
    memset(fit->cover, 0, sizeof fit->cover);
    lm_size size = {l->reference->width, l->reference->height};
    double wanted = 0, found = 0, missed = 0, detail = 0;
    for (int y = 1; y < size.height - 1; y++) {
        lm_flow_row row = lm_flow_row_at(&fit->flow, size, y);
        for (int x = 1; x < size.width - 1; x++) {
            float cover = l->matte ? *lm_image_at(l->matte, x, y) : 1, across, shift[2], seen;
            int cell = row.row * SIDE + lm_flow_row_sample(&row, x, &across, shift);
            float u = (float)x + shift[0] * l->scale[0], v = (float)y + shift[1] * l->scale[1];
            if (cover < 0.5f || u < 0 || v < 0 || u > (float)size.width - 1 ||
                v > (float)size.height - 1)
                continue;
            lm_flow_sample(l->moved, u, v, &seen);
            const float *here = lm_image_at(l->reference, x, y);
            float slope[2] = {(here[1] - here[-1]) / 2 * l->scale[0],
                              (here[size.width] - here[-size.width]) / 2 * l->scale[1]};
            float miss = l->gain * seen - *here, steep = fabsf(slope[0]) + fabsf(slope[1]);
            float trust = cover / (1 + miss * miss / (9 * l->spread * l->spread + 1e-20f));
            for (int k = 0; k < 4; k++) {
                int node = cell + k % 2 + k / 2 * SIDE;
                float share = (k % 2 ? across : 1 - across) * (k / 2 ? row.down : 1 - row.down);
                add_pixel(&l->nodes[node], trust * share, slope, miss);
                fit->cover[node] += share;
            }
            wanted += trust * *here, found += trust * seen;
            missed += steep * fabsf(miss), detail += steep;
        }
    }
    if (found > 0 && detail > 0)
        l->gain = (float)(wanted / found), l->spread = (float)(missed / detail);
}

static lm_vec3 place_of(int node) {
    int row = node / SIDE;
    return (lm_vec3){2.0 * (node % SIDE) / LM_FLOW_CELLS - 1, 2.0 * row / LM_FLOW_CELLS - 1, 1};
}

/* Each coordinate of the motion in turn, given the other. */
static void fit_affine(const equations *nodes, double firmness, lm_vec3 affine[2]) {
    for (int round = 0; round < 16; round++) {
        int k = round % 2;
        /* Without evidence, nothing turns or stretches. */
        lm_mat3 spread = lm_mat3_diagonal(firmness, firmness, 0);
        lm_vec3 right = {0};
        for (int i = 0; i < LM_FLOW_NODES; i++) {
            lm_vec3 place = place_of(i);
            double other = nodes[i].a[k][!k] * lm_vec3_dot(affine[!k], place);
            lm_mat3_add_outer(&spread, place, nodes[i].a[k][k]);
            right = lm_vec3_add(right, lm_vec3_scale(place, nodes[i].b[k] - other));
        }
        lm_mat3_solve(&spread, right, 1e-9, &affine[k]);
    }
}

/* Solves (a + tie) u = b + pull. */
static void solve_node(const equations *node, double tie, const double pull[2], float u[2]) {
    double xx = node->a[0][0] + tie, yy = node->a[1][1] + tie, xy = node->a[0][1];
    double x = node->b[0] + pull[0], y = node->b[1] + pull[1], determinant = xx * yy - xy * xy;
    u[0] = (float)((yy * x - xy * y) / determinant);
    u[1] = (float)((xx * y - xy * x) / determinant);
}

static void relax(const equations *nodes, double tie, lm_flow *departure) {
    for (int round = 0; round < RELAXATIONS; round++)
        for (int i = 0; i < LM_FLOW_NODES; i++) {
            int x = i % SIDE, y = i / SIDE;
            int beside[] = {i - (x > 0), i + (x < SIDE - 1), i - SIDE * (y > 0),
                            i + SIDE * (y < SIDE - 1)};
            double pull[2] = {0};
            for (int k = 0; k < 8; k++)
                pull[k % 2] += tie * departure->at[beside[k / 2]][k % 2];
            solve_node(&nodes[i], 4 * tie, pull, departure->at[i]);
        }
}

/* Makes the equations of u - `origin` into those of u, or with a `sign` of -1, the reverse. */
static void move_origin(equations *nodes, const lm_flow *origin, double sign) {
    for (int i = 0; i < LM_FLOW_NODES; i++)
        for (int k = 0; k < 2; k++)
            nodes[i].b[k] +=
                sign * (nodes[i].a[k][0] * origin->at[i][0] + nodes[i].a[k][1] * origin->at[i][1]);
}

/* The mean firmness of the subject's nodes. */
static double firmness_of(const level *l, const lm_flow_fit *fit) {
    double sum = 0, count = 0;
    for (int i = 0; i < LM_FLOW_NODES; i++)
        sum += l->nodes[i].a[0][0] + l->nodes[i].a[1][1], count += fit->cover[i] > 0;
    return count > 0 ? sum / count / 2 : 0;
}

static void improve(level *l, bool bend, lm_flow_fit *fit) {
    double firmness = firmness_of(l, fit);
    if (firmness == 0)
        return;
    move_origin(l->nodes, &fit->flow, 1);
    lm_vec3 affine[2] = {0};
    fit_affine(l->nodes, firmness / 100, affine);
    lm_flow whole, departure;
    for (int i = 0; i < LM_FLOW_NODES; i++)
        for (int k = 0; k < 2; k++) {
            whole.at[i][k] = (float)lm_vec3_dot(affine[k], place_of(i));
            departure.at[i][k] = bend ? fit->flow.at[i][k] - whole.at[i][k] : 0;
        }
    move_origin(l->nodes, &whole, -1);
    if (bend)
        relax(l->nodes, STIFFNESS * firmness, &departure);
    for (int i = 0; i < LM_FLOW_NODES; i++)
        for (int k = 0; k < 2; k++)
            fit->flow.at[i][k] = whole.at[i][k] + departure.at[i][k];
}

void lm_flow_find(const lm_flow_pyramid *reference, const lm_flow_pyramid *matte,
                  const lm_flow_pyramid *moved, lm_flow_fit *fit) {
    *fit = (lm_flow_fit){0};
    level l = {.reference = reference->levels, .moved = moved->levels, .gain = 1};
    for (int i = reference->count - 1; i >= 0; i--) {
        l.reference = &reference->levels[i], l.moved = &moved->levels[i];
        l.matte = matte->count ? &matte->levels[i] : NULL;
        l.scale[0] = (float)l.reference->width / (float)reference->full.width;
        l.scale[1] = (float)l.reference->height / (float)reference->full.height;
        l.spread = INFINITY;
        bool bend = i == 0 || LM_MAX(l.reference->width, l.reference->height) >= 2 * LM_FLOW_CELLS;
        for (int step = 0; step < (i ? 6 : 3); step++) {
            gather(&l, fit);
            improve(&l, bend, fit);
        }
    }
    gather(&l, fit);
    double damping = STIFFNESS * firmness_of(&l, fit);
    for (int i = 0; i < LM_FLOW_NODES && damping > 0; i++)
        solve_node(&l.nodes[i], damping, (double[2]){0}, fit->misfit.at[i]);
}

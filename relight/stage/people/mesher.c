#include "relight/stage/people/mesher.h"

#include <stdbool.h>

#include "relight/stage/people/shapes.h"

enum { MAX_PLANES = 512, BLOCK = 3 };

/* The lattice is swept along z, so only two layers of it are ever held. */
typedef struct {
    const lm_sculpt *sculpt;
    int counts[3];
    double planes[3][MAX_PLANES];
    struct node {
        float distance;
        uint32_t vertex; /* of the cell that this is the highest corner of */
    } * nodes;
    lm_surface *surface;
    size_t capacities[4];
} lattice;

static int place_planes(lm_lattice_axis axis, double planes[MAX_PLANES]) {
    int count = 1;
    for (planes[0] = axis.low; planes[count - 1] < axis.high && count < MAX_PLANES; count++) {
        double at = planes[count - 1], away = fmax(axis.fine_low - at, at - axis.fine_high);
        planes[count] = at + axis.step * (1 + 3 * lm_ease(away, 0, 70 * axis.step));
    }
    return count;
}

static struct node *node_at(const lattice *l, int x, int y, int z) {
    return &l->nodes[((z & 1) * l->counts[1] + y) * l->counts[0] + x];
}

static lm_vec3 point_at(const lattice *l, int x, int y, int z) {
    return (lm_vec3){l->planes[0][x], l->planes[1][y], l->planes[2][z]};
}

/* Samples a rectangle of one layer, ends included. Far from the surface only the sign matters. */
static void sample(const lattice *l, int x0, int x1, int y0, int y1, int z) {
    int xm = (x0 + x1) / 2, ym = (y0 + y1) / 2;
    lm_vec3 middle = point_at(l, xm, ym, z);
    double distance = l->sculpt->distance(l->sculpt->subject, middle);
    double reach = lm_shape_ball(point_at(l, x1, y1, z), middle, 0);
    if ((x0 == x1 && y0 == y1) || fabs(distance) > 1.5 * reach + 3 * l->sculpt->axes[2].step) {
        for (int y = y0; y <= y1; y++)
            for (int x = x0; x <= x1; x++)
                node_at(l, x, y, z)->distance = (float)distance;
    } else if (x1 - x0 < BLOCK && y1 - y0 < BLOCK) {
        for (int y = y0; y <= y1; y++)
            for (int x = x0; x <= x1; x++)
                node_at(l, x, y, z)->distance =
                    (float)l->sculpt->distance(l->sculpt->subject, point_at(l, x, y, z));
    } else if (x1 - x0 > y1 - y0) {
        sample(l, x0, xm, y0, y1, z);
        sample(l, xm + 1, x1, y0, y1, z);
    } else {
        sample(l, x0, x1, y0, ym, z);
        sample(l, x0, x1, ym + 1, y1, z);
    }
}

/* The mean of the points where the surface crosses the cell's edges; false if there are none. */
static bool find_crossing(const lattice *l, int x, int y, int z, lm_vec3 *mean) {
    float distances[8];
    int inside = 0, count = 0;
    for (int i = 0; i < 8; i++) {
        distances[i] = node_at(l, x - (i & 1), y - (i >> 1 & 1), z - (i >> 2))->distance;
        inside += distances[i] < 0;
    }
    if (inside % 8 == 0)
        return false;
    lm_vec3 corners[8], sum = {0};
    for (int i = 0; i < 8; i++)
        corners[i] = point_at(l, x - (i & 1), y - (i >> 1 & 1), z - (i >> 2));
    for (int i = 0; i < 8; i++)
        for (int edge = 1; edge < 8; edge *= 2) {
            float a = distances[i], b = distances[i | edge];
            if ((a < 0) != (b < 0)) {
                sum = lm_vec3_add(sum, lm_vec3_mix(corners[i], corners[i | edge], a / (a - b)));
                count++;
            }
        }
    *mean = lm_vec3_scale(sum, 1.0 / count);
    return true;
}

/* Moves `point` onto the surface, and gives the normal there. */
static lm_vec3 settle(const lm_sculpt *sculpt, lm_vec3 *point) {
    static const lm_vec3 tetrahedron[4] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    double reach = sculpt->axes[0].step / 4, height = 0;
    lm_vec3 slope = {0, 0, 1e-9};
    for (int i = 0; i < 4; i++) {
        double d = sculpt->distance(sculpt->subject, lm_vec3_step(*point, tetrahedron[i], reach));
        slope = lm_vec3_step(slope, tetrahedron[i], d / (4 * reach));
        height += d / 4;
    }
    height /= lm_vec3_length(slope);
    lm_vec3 normal = lm_vec3_unit(slope);
    *point = lm_vec3_step(*point, normal, -LM_CLAMP(height, -2 * reach, 2 * reach));
    return normal;
}

static lm_status add_vertex(lattice *l, lm_vec3 point, lm_error *err) {
    lm_surface *s = l->surface;
    size_t at = (size_t)s->vertex_count;
    LM_TRY(lm_reserve(&s->positions, &l->capacities[0], at + 1, sizeof *s->positions, err));
    LM_TRY(lm_reserve(&s->normals, &l->capacities[1], at + 1, sizeof *s->normals, err));
    LM_TRY(lm_reserve(&s->colours, &l->capacities[2], at + 1, sizeof *s->colours, err));
    lm_vec3_store(settle(l->sculpt, &point), s->normals[at]);
    lm_vec3_store(lm_vec3_scale(point, LM_MILLIMETRE), s->positions[at]);
    lm_vec3_store(l->sculpt->colour(l->sculpt->subject, point), s->colours[at]);
    s->vertex_count++;
    return LM_OK;
}

/* Joins the four cells around each crossed edge that leaves this cell's lowest corner. */
static lm_status add_faces(lattice *l, int x, int y, int z, lm_error *err) {
    lm_surface *s = l->surface;
    bool inside = node_at(l, x - 1, y - 1, z - 1)->distance < 0;
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3, at[3] = {x, y, z};
        if (at[u] < 2 || at[v] < 2)
            continue;
        uint32_t quad[4];
        for (int i = 0; i < 4; i++) {
            int cell[3] = {x, y, z};
            cell[u] -= i == 1 || i == 2;
            cell[v] -= i >= 2;
            const struct node *node = node_at(l, cell[0], cell[1], cell[2]);
            quad[inside ? i : (4 - i) % 4] = node->vertex;
        }
        at[u]--;
        at[v]--;
        if ((node_at(l, at[0], at[1], at[2])->distance < 0) == inside)
            continue;
        LM_TRY(lm_reserve(&s->triangles, &l->capacities[3], (size_t)s->triangle_count + 2,
                          sizeof *s->triangles, err));
        for (int half = 0; half < 2; half++, s->triangle_count++)
            for (int i = 0; i < 3; i++)
                s->triangles[s->triangle_count][i] = quad[i ? i + half : 0];
    }
    return LM_OK;
}

lm_status lm_sculpt_mesh(const lm_sculpt *sculpt, lm_model *model, lm_error *err) {
    lattice l = {.sculpt = sculpt, .surface = &model->surfaces[model->surface_count++]};
    *l.surface = (lm_surface){.material = sculpt->material};
    for (int axis = 0; axis < 3; axis++)
        l.counts[axis] = place_planes(sculpt->axes[axis], l.planes[axis]);
    LM_AUTO_FREE struct node *nodes = lm_alloc_zeroed(2 * l.counts[0] * l.counts[1], sizeof *nodes);
    if (!nodes)
        return LM_FAIL_MEMORY(err);
    l.nodes = nodes;
    for (int z = 0; z < l.counts[2]; z++) {
        sample(&l, 0, l.counts[0] - 1, 0, l.counts[1] - 1, z);
        for (int y = 1; z > 0 && y < l.counts[1]; y++)
            for (int x = 1; x < l.counts[0]; x++) {
                lm_vec3 point;
                if (!find_crossing(&l, x, y, z, &point))
                    continue;
                node_at(&l, x, y, z)->vertex = (uint32_t)l.surface->vertex_count;
                LM_TRY(add_vertex(&l, point, err));
                LM_TRY(add_faces(&l, x, y, z, err));
            }
    }
    return LM_OK;
}

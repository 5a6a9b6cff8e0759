#include "relight/scene/triangulate.h"

#include <string.h>

#include "core/resize.h"

/* A slope is never followed beyond 88.5 degrees, whose tangent this is. The soft edges of a
 * network's map are steeper. */
#define STEEPEST 38.0

/* The ways from a pixel to a later neighbour. */
enum { RIGHT, DOWN, DOWN_RIGHT, DOWN_LEFT, WAYS };
static const int steps[WAYS][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};

typedef struct {
    const lm_image *metres;
    float limit, steepest;
} rule;

static float reading(const lm_image *metres, int x, int y) {
    bool inside = x >= 0 && y >= 0 && x < metres->width && y < metres->height;
    return inside ? *lm_image_at(metres, x, y) : 0;
}

/* Whether the step from `a` to `b` is as that from `before` to `a`, as it is on a plane. */
static bool carries_on(float before, float a, float b) {
    float slope = 1 / b - 1 / a;
    return before > 0 && fabsf(1 / a - 1 / before - slope) <= 0.1f * fabsf(slope);
}

static bool is_joined(const rule *r, int x, int y, int way) {
    int dx = steps[way][0], dy = steps[way][1];
    float a = *lm_image_at(r->metres, x, y), b = reading(r->metres, x + dx, y + dy);
    float length = way < DOWN_RIGHT ? 1 : (float)M_SQRT2;
    if (lm_depth_is_step(a, b, r->limit))
        return true;
    return lm_depth_is_step(a, b, r->steepest * length) &&
           (carries_on(reading(r->metres, x - dx, y - dy), a, b) ||
            carries_on(reading(r->metres, x + 2 * dx, y + 2 * dy), b, a));
}

/* One row of the grid. */
typedef struct {
    uint32_t vertex;
    bool joined[WAYS];
} node;

static void add_vertices(const lm_depth *depth, const lm_image *colours, const rule *r, int y,
                         node *nodes, lm_surface *s) {
    const lm_image *metres = &depth->metres;
    for (int x = 0; x < metres->width; x++) {
        nodes[x] = (node){(uint32_t)s->vertex_count};
        if (*lm_image_at(metres, x, y) == 0)
            continue;
        int i = s->vertex_count++;
        lm_vec3 p = lm_depth_point(depth, x, y);
        memcpy(s->positions[i], (float[]){(float)p.x, (float)p.y, (float)p.z}, sizeof(float[3]));
        s->uvs[i][0] = ((float)x + 0.5f) / (float)metres->width;
        s->uvs[i][1] = 1 - ((float)y + 0.5f) / (float)metres->height;
        if (colours)
            memcpy(s->colours[i], lm_image_at(colours, x, y), sizeof *s->colours);
#pragma GCC unroll 4
        for (int way = 0; way < WAYS; way++)
            nodes[x].joined[way] = is_joined(r, x, y, way);
    }
}

static lm_vec3 widen(const float v[3]) {
    return (lm_vec3){v[0], v[1], v[2]};
}

/* Adds its normal, times its area, to its corners'. */
static void add_triangle(lm_surface *s, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corners = s->triangles[s->triangle_count++];
    corners[0] = a, corners[1] = b, corners[2] = c;
    lm_vec3 first = widen(s->positions[a]),
            n = lm_vec3_cross(lm_vec3_sub(widen(s->positions[b]), first),
                              lm_vec3_sub(widen(s->positions[c]), first));
    for (int k = 0; k < 3; k++) {
        float *sum = s->normals[corners[k]];
        sum[0] += (float)n.x, sum[1] += (float)n.y, sum[2] += (float)n.z;
    }
}

/* The square has a and b above c and d. It is cut the way that keeps more of it, or else along the
 * diagonal whose ends are closer in depth. */
static void add_square(lm_surface *s, const node *a, const node *c) {
    const node *b = a + 1, *d = c + 1;
    bool acd = a->joined[DOWN_RIGHT] && a->joined[DOWN] && c->joined[RIGHT],
         adb = a->joined[DOWN_RIGHT] && a->joined[RIGHT] && b->joined[DOWN],
         acb = b->joined[DOWN_LEFT] && a->joined[DOWN] && a->joined[RIGHT],
         bcd = b->joined[DOWN_LEFT] && b->joined[DOWN] && c->joined[RIGHT];
    bool falling = acd + adb > acb + bcd;
    if (acd + adb == acb + bcd && (acd || adb))
        falling = fabsf(s->positions[a->vertex][2] - s->positions[d->vertex][2]) <=
                  fabsf(s->positions[b->vertex][2] - s->positions[c->vertex][2]);
    if (falling ? acd : acb)
        add_triangle(s, a->vertex, c->vertex, (falling ? d : b)->vertex);
    if (falling ? adb : bcd)
        add_triangle(s, (falling ? a : c)->vertex, d->vertex, b->vertex);
}

/* A vertex of no triangle faces the camera. */
static void finish_normals(lm_surface *s) {
    for (int i = 0; i < s->vertex_count; i++) {
        lm_vec3 n = widen(s->normals[i]);
        n = lm_vec3_unit(lm_vec3_dot(n, n) > 0 ? n : lm_vec3_scale(widen(s->positions[i]), -1));
        memcpy(s->normals[i], (float[]){(float)n.x, (float)n.y, (float)n.z}, sizeof(float[3]));
    }
}

lm_status lm_depth_triangulate(const lm_depth *depth, const lm_image *colours, double edge,
                               lm_surface *surface, lm_error *err) {
    int width = depth->metres.width, height = depth->metres.height;
    LM_AUTO(lm_image) resized = {0};
    if (colours && (colours->width != width || colours->height != height)) {
        LM_TRY(lm_resize(colours, (lm_size){width, height}, &resized, err));
        colours = &resized;
    }
    size_t count = lm_depth_readings(depth);
    LM_AUTO_FREE node *rows = lm_alloc(2 * (size_t)width, sizeof *rows);
    *surface = (lm_surface){.positions = lm_alloc(count, sizeof *surface->positions),
                            .normals = lm_alloc_zeroed(count, sizeof *surface->normals),
                            .uvs = lm_alloc(count, sizeof *surface->uvs),
                            .colours = colours ? lm_alloc(count, sizeof *surface->colours) : NULL,
                            .triangles = lm_alloc(2 * count, sizeof *surface->triangles),
                            .material = {{1, 1, 1}, .roughness = 1}};
    if (!rows || !surface->positions || !surface->normals || !surface->uvs || !surface->triangles ||
        (colours && !surface->colours))
        return LM_FAIL_MEMORY(err);
    rule r = {&depth->metres, edge > 0 ? (float)edge : lm_depth_step_limit(&depth->camera),
              (float)(STEEPEST / fmin(depth->camera.fx, depth->camera.fy))};
    for (int y = 0; y < height; y++) {
        node *row = rows + y % 2 * width, *above = rows + (1 - y % 2) * width;
        add_vertices(depth, colours, &r, y, row, surface);
        for (int x = 0; y && x + 1 < width; x++)
            add_square(surface, above + x, row + x);
    }
    finish_normals(surface);
    return LM_OK;
}

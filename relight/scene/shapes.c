#include "relight/scene/shapes.h"

#include <string.h>

#include "core/geometry.h"

enum { SIDES = 96, STEPS = 48, MAX_RINGS = 2 * STEPS + 16, MAX_BLOCKS = 5 };

/* An outline that is turned about the Y axis. It runs upwards where it faces outwards. */
typedef struct {
    int count;
    struct ring {
        double radius, y, facing; /* the normal's elevation */
        bool joined;              /* to the ring before it */
    } rings[MAX_RINGS];
} outline;

static void line(outline *o, double radius, double y, double to_radius, double to_y) {
    double facing = atan2(radius - to_radius, to_y - y);
    o->rings[o->count++] = (struct ring){radius, y, facing, false};
    o->rings[o->count++] = (struct ring){to_radius, to_y, facing, true};
}

/* About (radius, y), between two elevations in degrees. A falling arc is hollow. */
static void arc(outline *o, double radius, double y, double size, double from, double to) {
    for (int i = 0; i <= STEPS; i++) {
        double angle = (from + (to - from) * i / STEPS) * LM_DEGREE;
        o->rings[o->count++] = (struct ring){radius + size * cos(angle), y + size * sin(angle),
                                             to > from ? angle : angle + LM_PI, i > 0};
    }
}

static void sphere(outline *o) {
    arc(o, 0, 0.5, 0.5, -90, 90);
}

static void cylinder(outline *o) {
    line(o, 0, 0, 0.35, 0);
    line(o, 0.35, 0, 0.35, 1);
    line(o, 0.35, 1, 0, 1);
}

static void cone(outline *o) {
    line(o, 0, 0, 0.4, 0);
    /* A single band would be shaded in streaks towards the tip. */
    for (int i = 0; i < 8; i++)
        line(o, 0.4 * (8 - i) / 8, i / 8.0, 0.4 * (7 - i) / 8, (i + 1) / 8.0);
}

static void torus(outline *o) {
    arc(o, 0.34, 0.16, 0.16, -90, 270);
}

static void capsule(outline *o) {
    arc(o, 0, 0.25, 0.25, -90, 0);
    line(o, 0.25, 0.25, 0.25, 0.75);
    arc(o, 0, 0.75, 0.25, 0, 90);
}

static void bowl(outline *o) {
    const double rim = 0.5 * sin(60 * LM_DEGREE);
    line(o, 0, 0, 0.25, 0);
    arc(o, 0, rim, 0.5, -60, 0);
    line(o, 0.5, rim, 0.42, rim);
    arc(o, 0, rim, 0.42, 0, -90);
}

static void vase(outline *o) {
    const double mean = 0.21, swell = 0.1, rate = 5.8;
    line(o, 0, 0, mean, 0);
    for (int i = 0; i <= STEPS; i++) {
        double y = (double)i / STEPS;
        o->rings[o->count++] = (struct ring){mean + swell * sin(rate * y), y,
                                             atan(-swell * rate * cos(rate * y)), i > 0};
    }
    line(o, mean + swell * sin(rate), 1, 0.13, 1);
    line(o, 0.13, 1, 0.08, 0.8);
    line(o, 0.08, 0.8, 0, 0.8);
}

/* A solid is either turned or made of blocks. */
static const struct solid {
    const char *name;
    void (*draw)(outline *);
    int block_count;
    lm_box blocks[MAX_BLOCKS];
} solids[] = {
    {"sphere", sphere},
    {"cube", NULL, 1, {{{-0.5f, 0, -0.5f}, {0.5f, 1, 0.5f}}}},
    {"cylinder", cylinder},
    {"cone", cone},
    {"torus", torus},
    {"capsule", capsule},
    {"bowl", bowl},
    {"vase", vase},
    {"table",
     NULL,
     5,
     {{{-0.5f, 0.6f, -0.35f}, {0.5f, 0.68f, 0.35f}},
      {{-0.45f, 0, -0.3f}, {-0.37f, 0.6f, -0.22f}},
      {{0.37f, 0, -0.3f}, {0.45f, 0.6f, -0.22f}},
      {{-0.45f, 0, 0.22f}, {-0.37f, 0.6f, 0.3f}},
      {{0.37f, 0, 0.22f}, {0.45f, 0.6f, 0.3f}}}},
    {"steps",
     NULL,
     3,
     {{{-0.4f, 0, -0.5f}, {0.4f, 0.25f, 0.5f}},
      {{-0.4f, 0.25f, -0.5f}, {0.4f, 0.5f, 0.17f}},
      {{-0.4f, 0.5f, -0.5f}, {0.4f, 0.75f, -0.17f}}}},
};

const char *lm_solid_name(int index) {
    return index >= 0 && index < (int)LM_COUNT(solids) ? solids[index].name : NULL;
}

int lm_solid_find(const char *name) {
    for (int i = 0; lm_solid_name(i); i++)
        if (!strcmp(name, solids[i].name))
            return i;
    return -1;
}

/* The corners run anticlockwise as seen from outside. */
static void add_quad(lm_surface *s, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const uint32_t pair[2][3] = {{a, b, c}, {a, c, d}};
    memcpy(s->triangles[s->triangle_count], pair, sizeof pair);
    s->triangle_count += 2;
}

static void add_ring(lm_surface *s, const struct ring *ring) {
    uint32_t first = (uint32_t)s->vertex_count;
    for (uint32_t i = 0; i < SIDES; i++, s->vertex_count++) {
        double x = cos(2 * LM_PI * i / SIDES), z = -sin(2 * LM_PI * i / SIDES);
        double level = cos(ring->facing);
        memcpy(s->positions[first + i], (float[]){ring->radius * x, ring->y, ring->radius * z},
               sizeof *s->positions);
        memcpy(s->normals[first + i], (float[]){level * x, sin(ring->facing), level * z},
               sizeof *s->normals);
        uint32_t next = first + (i + 1) % SIDES;
        if (ring->joined)
            add_quad(s, first + i - SIDES, next - SIDES, next, first + i);
    }
}

static void add_block(lm_surface *s, const lm_box *box) {
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, high = face % 2;
        int u = (axis + 2 - high) % 3, v = (axis + 1 + high) % 3;
        uint32_t first = (uint32_t)s->vertex_count;
        for (int corner = 0; corner < 4; corner++, s->vertex_count++) {
            float *at = s->positions[s->vertex_count];
            at[axis] = high ? box->high[axis] : box->low[axis];
            at[u] = corner == 1 || corner == 2 ? box->high[u] : box->low[u];
            at[v] = corner >= 2 ? box->high[v] : box->low[v];
            s->normals[s->vertex_count][axis] = high ? 1 : -1;
        }
        add_quad(s, first, first + 1, first + 2, first + 3);
    }
}

lm_status lm_model_add_solid(lm_model *model, int index, lm_material material, lm_error *err) {
    const struct solid *solid = &solids[index];
    outline turned = {0};
    if (solid->draw)
        solid->draw(&turned);
    size_t vertices = (size_t)turned.count * SIDES + (size_t)solid->block_count * 24;
    lm_surface *s = &model->surfaces[model->surface_count++];
    *s = (lm_surface){.positions = lm_alloc(vertices, sizeof *s->positions),
                      .normals = lm_alloc_zeroed(vertices, sizeof *s->normals),
                      .triangles = lm_alloc(2 * vertices, sizeof *s->triangles),
                      .material = material};
    if (!s->positions || !s->normals || !s->triangles)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < turned.count; i++)
        add_ring(s, &turned.rings[i]);
    for (int i = 0; i < solid->block_count; i++)
        add_block(s, &solid->blocks[i]);
    return LM_OK;
}

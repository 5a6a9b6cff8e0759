/* Shadows are found once, on the mesh at rest, from a lattice of directions. A light then takes a
 * blend of the directions near it, which is soft and changes smoothly as the head turns. */
#include "core/sphere.h"
#include "gen/paired/simulate_actor.h"
#include "relight/stage/people/shapes.h"

enum { DIRECTIONS = 64, MAP_SIDE = 192, BLOCK = 256 };

#define BLEND_WITHIN (27 * LM_DEGREE)
/* Of skin: the reflectance face on, and a Blinn-Phong lobe's exponent as a power of two. */
#define GLOSS 0.03f
enum { SQUARINGS = 5 };

static lm_status find_lit(const lm_actor *actor, float (*normals)[3], lm_vec3 towards,
                          lm_raster *map, uint8_t *lit, lm_error *err) {
    const double distance = 10, span = 0.5, lift = span / MAP_SIDE;
    lm_camera camera = lm_camera_pinhole((lm_size){MAP_SIDE, MAP_SIDE}, span / distance, 0);
    lm_head_pose pose = {
        lm_mat3_transpose(lm_mat3_pose(atan2(-towards.x, towards.z), -asin(towards.y), 0))};
    pose.translation = lm_mat3_apply(&pose.rotation, (lm_vec3){0, 0.05, 0});
    pose.translation.z -= distance;
    LM_TRY(lm_raster_draw(map, &actor->rest, &pose, &camera, err));
    for (int i = 0; i < actor->rest.vertex_count; i++) {
        lm_vec3 normal = lm_vec3_load(normals[i]);
        lm_vec3 p = lm_head_pose_apply(
            &pose, lm_vec3_step(lm_vec3_load(actor->rest.positions[i]), normal, lift));
        double x, y;
        /* A vertex that faces away is dark by its cosine; a shadow too would count twice. */
        lit[i] =
            lm_vec3_dot(normal, towards) < 0.1 || !lm_camera_project(&camera, p, &x, &y) ||
            map->fragments[LM_MIN((int)y, MAP_SIDE - 1) * MAP_SIDE + LM_MIN((int)x, MAP_SIDE - 1)]
                        .nearness *
                    (-p.z - lift) <
                1;
    }
    return LM_OK;
}

lm_status lm_actor_find_shadows(lm_actor *actor, lm_error *err) {
    size_t count = (size_t)actor->rest.vertex_count;
    LM_AUTO_FREE float(*normals)[3] = lm_alloc(count, sizeof *normals);
    LM_AUTO_FREE float *whole = lm_alloc_zeroed(count, sizeof *whole);
    actor->open = lm_alloc_zeroed(count, sizeof *actor->open);
    actor->lit = lm_alloc(count, DIRECTIONS);
    if (!normals || !whole || !actor->open || !actor->lit)
        return LM_FAIL_MEMORY(err);
    lm_raster_normals(&actor->rest, normals);
    LM_AUTO(lm_raster) map = {0};
    for (int d = 0; d < DIRECTIONS; d++) {
        lm_vec3 towards = lm_sphere_lattice(d, DIRECTIONS);
        uint8_t *lit = actor->lit + d * count;
        LM_TRY(find_lit(actor, normals, towards, &map, lit, err));
        for (size_t i = 0; i < count; i++) {
            float cosine = (float)fmax(lm_vec3_dot(lm_vec3_load(normals[i]), towards), 0);
            whole[i] += cosine, actor->open[i] += cosine * (float)lit[i];
        }
    }
    for (size_t i = 0; i < count; i++)
        actor->open[i] /= whole[i];
    return LM_OK;
}

typedef struct {
    float towards[3], flux[3]; /* the flux is over pi */
    float wrap;                /* how far a wide light reaches past the edge of the shade */
    int count;
    const uint8_t *lit[DIRECTIONS];
    float shares[DIRECTIONS];
} lamp;

static void aim(const lm_actor *actor, const lm_light *light, const lm_vec3 *lattice, lamp *l) {
    lm_vec3_store(light->direction, l->towards);
    for (int c = 0; c < 3; c++)
        l->flux[c] = (float)(light->flux[c] / LM_PI);
    l->wrap = (float)(0.05 + 0.4 * sin(fmin(light->radius, LM_PI / 2)));
    l->count = 0;
    float sum = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        double near = lm_vec3_dot(lattice[d], light->direction) - cos(BLEND_WITHIN);
        if (near > 0) {
            l->lit[l->count] = actor->lit + (size_t)d * actor->rest.vertex_count;
            sum += l->shares[l->count++] = (float)(near * near);
        }
    }
    for (int k = 0; k < l->count; k++)
        l->shares[k] /= sum;
}

/* Up to BLOCK vertices, a coordinate or a channel at a time. */
typedef struct {
    int first, count;
    float normal[3][BLOCK], view[3][BLOCK], diffuse[3][BLOCK], glossy[3][BLOCK];
} block;

static void add_lamp(const lamp *l, block *b) {
    float lit[BLOCK] = {0};
    for (int k = 0; k < l->count; k++) {
        const uint8_t *from = l->lit[k] + b->first;
#pragma omp simd
        for (int i = 0; i < b->count; i++)
            lit[i] += l->shares[k] * (float)from[i];
    }
    const float x = l->towards[0], y = l->towards[1], z = l->towards[2];
    const float wrap = l->wrap, scale = 1 / ((1 + wrap) * (1 + wrap));
    const float red = l->flux[0], green = l->flux[1], blue = l->flux[2];
#pragma omp simd
    for (int i = 0; i < b->count; i++) {
        float nx = b->normal[0][i], ny = b->normal[1][i], nz = b->normal[2][i];
        float hx = b->view[0][i] + x, hy = b->view[1][i] + y, hz = b->view[2][i] + z;
        float cosine = nx * x + ny * y + nz * z + wrap, half = nx * hx + ny * hy + nz * hz;
        float light = 0.5f * (cosine + fabsf(cosine)) * scale * lit[i];
        float lobe = half * half / (hx * hx + hy * hy + hz * hz + 1e-6f);
#pragma GCC unroll 8
        for (int k = 1; k < SQUARINGS; k++)
            lobe = lobe * lobe + 1e-9f; /* which keeps it from turning subnormal, and slow */
        lobe *= light * (GLOSS * ((1 << SQUARINGS) + 8) / 8);
        b->diffuse[0][i] += light * red, b->glossy[0][i] += lobe * red;
        b->diffuse[1][i] += light * green, b->glossy[1][i] += lobe * green;
        b->diffuse[2][i] += light * blue, b->glossy[2][i] += lobe * blue;
    }
}

lm_status lm_actor_shade(const lm_actor *actor, const lm_raster_mesh *moved,
                         const lm_lights *lights, lm_vec3 eye, float (*radiance)[3],
                         lm_error *err) {
    LM_AUTO_FREE float(*normals)[3] = lm_alloc(moved->vertex_count, sizeof *normals);
    if (!normals)
        return LM_FAIL_MEMORY(err);
    lm_raster_normals(moved, normals);
    lm_vec3 lattice[DIRECTIONS];
    for (int d = 0; d < DIRECTIONS; d++)
        lattice[d] = lm_sphere_lattice(d, DIRECTIONS);
    lamp lamps[LM_MAX_LIGHTS];
    for (int k = 0; k < lights->count; k++)
        aim(actor, &lights->items[k], lattice, &lamps[k]);
    block b;
    for (b.first = 0; b.first < moved->vertex_count; b.first += BLOCK) {
        b.count = LM_MIN(BLOCK, moved->vertex_count - b.first);
        for (int i = 0, v = b.first; i < b.count; i++, v++) {
            float view[3];
            lm_vec3_store(lm_vec3_unit(lm_vec3_sub(eye, lm_vec3_load(moved->positions[v]))), view);
            for (int c = 0; c < 3; c++) {
                b.normal[c][i] = normals[v][c], b.view[c][i] = view[c], b.glossy[c][i] = 0;
                /* Light that the skin throws back keeps a crease from black. */
                b.diffuse[c][i] = (float)lights->ambient[c] * (0.1f + 0.9f * actor->open[v]);
            }
        }
        for (int k = 0; k < lights->count; k++)
            add_lamp(&lamps[k], &b);
        for (int i = 0, v = b.first; i < b.count; i++, v++)
            for (int c = 0; c < 3; c++)
                radiance[v][c] = actor->albedo[v][c] * b.diffuse[c][i] +
                                 (v < actor->model->vertex_count ? b.glossy[c][i] : 0);
    }
    return LM_OK;
}

#include "relight/trace/surface.h"

static lm_vec3 vector(const float v[3]) {
    return (lm_vec3){v[0], v[1], v[2]};
}

static lm_vec3 unit_or(lm_vec3 v, lm_vec3 fallback) {
    double length = lm_vec3_length(v);
    return length > 0 && isfinite(length) ? lm_vec3_scale(v, 1 / length) : fallback;
}

static lm_vec3 combine(lm_vec3 a, double of_a, lm_vec3 b, double of_b) {
    return lm_vec3_add(lm_vec3_scale(a, of_a), lm_vec3_scale(b, of_b));
}

static lm_vec3 interpolate(const float (*values)[3], const uint32_t corners[3], float u, float v) {
    return combine(combine(vector(values[corners[1]]), u, vector(values[corners[2]]), v), 1,
                   vector(values[corners[0]]), 1 - u - v);
}

/* Bilinear, and repeating. */
static lm_vec3 look_up(const lm_image *image, const float uv[2]) {
    float x = (uv[0] - floorf(uv[0])) * (float)image->width + 0.5f;
    float y = (1 - uv[1] + floorf(uv[1])) * (float)image->height + 0.5f;
    int right = (int)x, below = (int)y;
    int left = right ? right - 1 : image->width - 1, above = below ? below - 1 : image->height - 1;
    float across = x - (float)right, down = y - (float)below;
    right = right < image->width ? right : 0;
    lm_vec3 rows[2];
    for (int i = 0; i < 2; i++) {
        int row = !i ? above : below < image->height ? below : 0;
        rows[i] = combine(vector(lm_image_at(image, left, row)), 1 - across,
                          vector(lm_image_at(image, right, row)), across);
    }
    return combine(rows[0], 1 - down, rows[1], down);
}

static lm_vec3 map_normal(const lm_surface *surface, const uint32_t corners[3],
                          const lm_vec3 edges[2], const float uv[2], lm_vec3 normal) {
    const float *a = surface->uvs[corners[0]], *b = surface->uvs[corners[1]],
                *c = surface->uvs[corners[2]];
    double u1 = b[0] - a[0], v1 = b[1] - a[1], u2 = c[0] - a[0], v2 = c[1] - a[1];
    double side = u1 * v2 < u2 * v1 ? -1 : 1;
    lm_vec3 along_u = combine(edges[0], side * v2, edges[1], -side * v1);
    lm_vec3 along_v = combine(edges[1], side * u1, edges[0], -side * u2);
    along_u = unit_or(combine(along_u, 1, normal, -lm_vec3_dot(along_u, normal)), (lm_vec3){0});
    lm_vec3 across = lm_vec3_cross(normal, along_u);
    lm_vec3 code = look_up(&surface->material.normal_map, uv);
    double up = lm_vec3_dot(across, along_v) < 0 ? 0.5 - code.y : code.y - 0.5;
    return unit_or(combine(combine(along_u, code.x - 0.5, across, up), 1, normal, code.z - 0.5),
                   normal);
}

static void tint(float colour[3], lm_vec3 by) {
    colour[0] *= (float)by.x;
    colour[1] *= (float)by.y;
    colour[2] *= (float)by.z;
}

void lm_surface_describe(const lm_surface *surface, uint32_t triangle, float u, float v,
                         lm_point *point) {
    const lm_material *material = &surface->material;
    const uint32_t *corners = surface->triangles[triangle];
    lm_vec3 first = vector(surface->positions[corners[0]]);
    const lm_vec3 edges[2] = {lm_vec3_sub(vector(surface->positions[corners[1]]), first),
                              lm_vec3_sub(vector(surface->positions[corners[2]]), first)};
    lm_vec3 flat = unit_or(lm_vec3_cross(edges[0], edges[1]), point->view);
    /* More exact than a distance along the ray. */
    point->position = lm_vec3_add(first, combine(edges[0], u, edges[1], v));
    point->normal = point->smooth = unit_or(interpolate(surface->normals, corners, u, v), flat);
    for (int c = 0; c < 3; c++)
        point->colour[c] = material->colour[c];
    if (surface->colours)
        tint(point->colour, interpolate(surface->colours, corners, u, v));
    float uv[2] = {NAN, NAN};
    for (int k = 0; k < 2 && surface->uvs; k++)
        uv[k] = surface->uvs[corners[0]][k] * (1 - u - v) + surface->uvs[corners[1]][k] * u +
                surface->uvs[corners[2]][k] * v;
    if (material->texture.pixels && isfinite(uv[0] + uv[1]))
        tint(point->colour, look_up(&material->texture, uv));
    if (material->normal_map.pixels && surface->uvs && isfinite(uv[0] + uv[1]))
        point->normal = map_normal(surface, corners, edges, uv, point->smooth);
    for (int c = 0; c < 3; c++)
        point->colour[c] = point->colour[c] > 0 ? LM_MIN(point->colour[c], 1) : 0;
    /* Both sides of a surface are the same, however its triangles are wound. */
    point->flat = lm_vec3_dot(flat, point->view) < 0 ? lm_vec3_scale(flat, -1) : flat;
    if (lm_vec3_dot(point->flat, point->smooth) < 0) {
        point->normal = lm_vec3_scale(point->normal, -1);
        point->smooth = lm_vec3_scale(point->smooth, -1);
    }
    point->specular = material->specular;
    point->roughness = material->roughness;
    point->softness = material->softness;
}

void lm_strand_describe(const lm_hair *hair, uint32_t segment, float along, lm_point *point) {
    const float keratin = 0.046f;
    size_t each = hair->points_each - 3, strand = segment / each;
    const float(*p)[4] = hair->points + strand * hair->points_each + segment % each;
    float before = (1 - along) * (1 - along) / 2, after = along * along / 2;
    lm_vec3 ends = combine(lm_vec3_sub(vector(p[1]), vector(p[0])), before,
                           lm_vec3_sub(vector(p[3]), vector(p[2])), after);
    point->normal =
        unit_or(combine(ends, 1, lm_vec3_sub(vector(p[2]), vector(p[1])), 1 - before - after),
                (lm_vec3){0, 1, 0});
    for (int c = 0; c < 3; c++)
        point->colour[c] = hair->colours[strand][c];
    point->specular = keratin;
    point->strand = true;
}

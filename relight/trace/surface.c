#include "relight/trace/surface.h"

#include "core/vector.h"

/* The fourth lane is spare. Arrays from lm_alloc have room for it after their last item. */
typedef lm_v4 triple;

LM_INLINE float dot(triple a, triple b) {
    triple products = a * b;
    return products[0] + products[1] + products[2];
}

LM_INLINE triple turned(triple v) {
    return __builtin_shufflevector(v, v, 1, 2, 0, 0);
}

LM_INLINE triple cross(triple a, triple b) {
    return turned(a * turned(b) - turned(a) * b);
}

LM_INLINE triple unit_or(triple v, triple fallback) {
    float quick = dot(v, v);
    if (quick > 1e-30f && quick < 1e30f)
        return v / sqrtf(quick);
    /* Double precision holds any model's units. */
    double square = (double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2];
    return square > 1e-70 && square < 1e70 ? v * (float)(1 / sqrt(square)) : fallback;
}

LM_INLINE lm_vec3 widened(triple v) {
    return (lm_vec3){v[0], v[1], v[2]};
}

/* Three values, without the one that follows them. */
LM_INLINE triple load(const float *values) {
    triple v = lm_v4_load(values);
    return __builtin_shufflevector(v, v, 0, 1, 2, 2);
}

LM_INLINE triple mix(triple a, triple b, float part) {
    return a + (b - a) * part;
}

LM_INLINE triple interpolate(const float (*values)[3], const uint32_t corners[3], float u,
                             float v) {
    triple first = load(values[corners[0]]);
    return first + (load(values[corners[1]]) - first) * u + (load(values[corners[2]]) - first) * v;
}

/* Bilinear, and repeating. */
static triple look_up(const lm_image *image, const float uv[2]) {
    float x = (uv[0] - floorf(uv[0])) * (float)image->width + 0.5f;
    float y = (1 - (uv[1] - floorf(uv[1]))) * (float)image->height + 0.5f;
    int right = (int)x, below = (int)y;
    int left = right ? right - 1 : image->width - 1, above = below ? below - 1 : image->height - 1;
    float across = x - (float)right, down = y - (float)below;
    right = right < image->width ? right : 0;
    below = below < image->height ? below : 0;
    return mix(
        mix(load(lm_image_at(image, left, above)), load(lm_image_at(image, right, above)), across),
        mix(load(lm_image_at(image, left, below)), load(lm_image_at(image, right, below)), across),
        down);
}

static triple map_normal(const lm_surface *surface, const uint32_t corners[3],
                         const triple edges[2], const float uv[2], triple normal) {
    const float *a = surface->uvs[corners[0]], *b = surface->uvs[corners[1]],
                *c = surface->uvs[corners[2]];
    float u1 = b[0] - a[0], v1 = b[1] - a[1], u2 = c[0] - a[0], v2 = c[1] - a[1];
    float side = u1 * v2 < u2 * v1 ? -1 : 1;
    triple along_u = (edges[0] * v2 - edges[1] * v1) * side,
           along_v = (edges[1] * u1 - edges[0] * u2) * side;
    along_u = unit_or(along_u - normal * dot(along_u, normal), (triple){0});
    triple across = cross(normal, along_u),
           code = look_up(&surface->material.normal_map, uv) - 0.5f;
    float up = dot(across, along_v) < 0 ? -code[1] : code[1];
    return unit_or(along_u * code[0] + across * up + normal * code[2], normal);
}

/* Its normals have any length, zero too, and lie on either side. */
typedef struct {
    triple position, flat, smooth, normal, colour;
} reading;

LM_INLINE void read_surface(const lm_surface *surface, uint32_t triangle, float u, float v,
                            reading *out) {
    const lm_material *material = &surface->material;
    const uint32_t *corners = surface->triangles[triangle];
    triple first = load(surface->positions[corners[0]]);
    const triple edges[2] = {load(surface->positions[corners[1]]) - first,
                             load(surface->positions[corners[2]]) - first};
    /* More exact than a distance along the ray. */
    out->position = first + (edges[0] * u + edges[1] * v);
    out->flat = cross(edges[0], edges[1]);
    out->normal = out->smooth = interpolate(surface->normals, corners, u, v);
    triple colour = {material->colour[0], material->colour[1], material->colour[2]};
    if (surface->colours)
        colour *= interpolate(surface->colours, corners, u, v);
    float uv[2] = {NAN, NAN};
    for (int k = 0; k < 2 && surface->uvs; k++)
        uv[k] = surface->uvs[corners[0]][k] * (1 - u - v) + surface->uvs[corners[1]][k] * u +
                surface->uvs[corners[2]][k] * v;
    if (material->texture.pixels && isfinite(uv[0] + uv[1]))
        colour *= look_up(&material->texture, uv);
    if (material->normal_map.pixels && surface->uvs && isfinite(uv[0] + uv[1]))
        out->normal = map_normal(surface, corners, edges, uv,
                                 unit_or(out->smooth, unit_or(out->flat, out->flat)));
    out->colour = lm_v4_min(lm_v4_max(colour, (triple){0}), (triple){1, 1, 1, 1});
}

LM_INLINE void set_lane(lm_batch3 batch, int lane, triple v) {
    batch[0][lane] = v[0], batch[1][lane] = v[1], batch[2][lane] = v[2];
}

void lm_surface_read(const lm_surface *surface, uint32_t triangle, float u, float v,
                     lm_points *points, lm_batch3 flat, int lane) {
    reading r;
    read_surface(surface, triangle, u, v, &r);
    set_lane(points->position, lane, r.position);
    set_lane(points->normal, lane, r.normal);
    set_lane(points->smooth, lane, r.smooth);
    set_lane(points->diffuse, lane, r.colour);
    set_lane(flat, lane, r.flat);
}

void lm_surface_describe(const lm_surface *surface, uint32_t triangle, float u, float v,
                         lm_point *point) {
    const lm_material *material = &surface->material;
    reading r;
    read_surface(surface, triangle, u, v, &r);
    triple view = {(float)point->view.x, (float)point->view.y, (float)point->view.z};
    triple flat = unit_or(r.flat, view), smooth = unit_or(r.smooth, flat);
    /* Both sides of a surface are the same, however its triangles are wound. */
    float side = copysignf(1, dot(flat, view)) * copysignf(1, dot(flat, smooth));
    point->position = widened(r.position);
    point->normal = widened(unit_or(r.normal, flat) * side);
    point->smooth = widened(smooth * side);
    memcpy(point->colour, &r.colour, sizeof point->colour);
    point->specular = material->specular;
    point->roughness = material->roughness;
    point->softness = material->softness;
    point->strand = false;
}

void lm_strand_describe(const lm_hair *hair, uint32_t segment, float along, lm_point *point) {
    const float keratin = 0.046f;
    size_t each = hair->points_each - 3, strand = segment / each;
    const float(*p)[4] = hair->points + strand * hair->points_each + segment % each;
    float before = (1 - along) * (1 - along) / 2, after = along * along / 2;
    triple way = (load(p[1]) - load(p[0])) * before + (load(p[3]) - load(p[2])) * after +
                 (load(p[2]) - load(p[1])) * (1 - before - after);
    point->normal = widened(unit_or(way, (triple){0, 1, 0}));
    for (int c = 0; c < 3; c++)
        point->colour[c] = hair->colours[strand][c];
    point->specular = keratin;
    point->strand = true;
}

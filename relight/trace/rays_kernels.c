#include "relight/trace/batch_vector.h"
#include "relight/trace/rays.h"

static unsigned cross(const lm_rays *rays, const float *reach, const lm_box *box) {
    unsigned bits = 0;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf enters = {0}, leaves = reach ? lm_vf_load(reach + at) : lm_vf_all(INFINITY);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            lm_vf start = lm_vf_load(rays->origin[k] + at);
            lm_vf inverse = 1 / (lm_vf_load(rays->direction[k] + at) + 1e-20f);
            lm_vf low = (box->low[k] - start) * inverse, high = (box->high[k] - start) * inverse;
            enters = lm_vf_max(lm_vf_min(low, high), enters);
            leaves = lm_vf_min(lm_vf_max(low, high), leaves);
        }
        /* Rounding must not hide a flat box. */
        bits |= lm_vi_bits(enters <= leaves * 1.00001f) << at;
    }
    return bits;
}

LM_INLINE lm_vf3 corner(const lm_surface *surface, int triangle, int which) {
    const float *p = surface->positions[surface->triangles[triangle][which]];
    return (lm_vf3){lm_vf_all(p[0]), lm_vf_all(p[1]), lm_vf_all(p[2])};
}

LM_INLINE void replace(void *values, lm_vi where, lm_vi with) {
    lm_vi_store(values, lm_vi_select(where, with, lm_vi_load(values)));
}

/* Moller and Trumbore's test. Triangles overlap by a hair, so that no ray slips between two. */
LM_INLINE lm_vi meet_triangle(lm_rays *rays, int at, lm_vi asked, const lm_surface *surface,
                              int triangle) {
    const float overlap = 2e-6f;
    lm_vf3 first = corner(surface, triangle, 0), way = lm_batch3_load(rays->direction, at);
    lm_vf3 a = lm_vf3_sub(corner(surface, triangle, 1), first),
           b = lm_vf3_sub(corner(surface, triangle, 2), first);
    lm_vf3 offset = lm_vf3_sub(first, lm_batch3_load(rays->origin, at)),
           normal = lm_vf3_cross(a, b);
    lm_vf inverse = 1 / lm_vf3_dot(normal, way), distance = lm_vf3_dot(normal, offset) * inverse;
    lm_vi met = asked & (distance > 0) & (distance < lm_vf_load(rays->reach + at));
    if (!lm_vi_bits(met))
        return met;
    lm_vf3 moment = lm_vf3_cross(offset, way);
    lm_vf u = lm_vf3_dot(moment, b) * inverse, v = -lm_vf3_dot(moment, a) * inverse;
    met &= (u >= -overlap) & (v >= -overlap) & (u + v <= 1 + overlap);
    replace(rays->reach + at, met, (lm_vi)distance);
    replace(rays->within[0] + at, met, (lm_vi)u);
    replace(rays->within[1] + at, met, (lm_vi)v);
    replace(rays->piece + at, met, lm_vi_all(triangle));
    return met;
}

static unsigned meet(lm_rays *rays, const lm_model *model, unsigned asked) {
    unsigned bits = 0;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vi lanes = (lm_vi_all((int)(asked >> at)) & 1 << lm_vi_lanes()) != 0;
        for (int part = 0; part < model->surface_count; part++) {
            lm_vi met = {0};
            for (int i = 0; i < model->surfaces[part].triangle_count; i++)
                met |= meet_triangle(rays, at, lanes, &model->surfaces[part], i);
            replace(rays->part + at, met, lm_vi_all(part));
            bits |= lm_vi_bits(met) << at;
        }
    }
    return bits;
}

LM_DEFINE_KERNELS(lm_rays_kernels) = {cross, meet};

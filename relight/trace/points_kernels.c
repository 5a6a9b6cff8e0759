#include "core/colour.h"
#include "relight/trace/batch_vector.h"

/* A vector's worth of points, and their light. */
typedef struct {
    lm_vf3 normal, view, light;
    lm_vf diffuse[3], specular;
} lanes;

LM_INLINE lm_vf at_least(lm_vf v, float low) {
    return lm_vf_max(v, lm_vf_all(low));
}

/* e to the minus `x`. It stops short of the numbers so small that they are slow. */
LM_INLINE lm_vf decay(lm_vf x) {
    return lm_vf_exp2(at_least(x * -1.442695f, -30));
}

/* Schlick's Fresnel term. A reflectance of 0 means no lobe at all. */
LM_INLINE lm_vf fresnel(const lanes *p) {
    lm_vf away = 1 - lm_vf_sqrt(at_least(0.5f + 0.5f * lm_vf3_dot(p->light, p->view), 0));
    lm_vf grazing = lm_vf_clamp(50 * p->specular, 0, 1), square = away * away;
    return p->specular + (grazing - p->specular) * square * square * away;
}

/* Pi x GGX's density of the facets that mirror the light to the viewer. */
LM_INLINE lm_vf facets(const lanes *p, lm_vf alpha_squared) {
    lm_vf3 half = lm_vf3_add(p->light, p->view);
    /* The cross product keeps the precision that one minus a squared cosine would lose. */
    lm_vf3 off = lm_vf3_cross(p->normal, half);
    lm_vf sine_squared = lm_vf3_dot(off, off) / at_least(lm_vf3_dot(half, half), 1e-12f);
    lm_vf spread = sine_squared + (1 - sine_squared) * alpha_squared;
    return alpha_squared / at_least(spread * spread, 1e-20f);
}

/* The area of those facets that a direction sees, and of those turned from it. */
LM_INLINE lm_vf outline(lm_vf cosine, lm_vf alpha_squared) {
    return lm_vf_sqrt(cosine * cosine * (1 - alpha_squared) + alpha_squared);
}

LM_INLINE lm_vf view_cosine(const lanes *p) {
    return at_least(lm_vf3_dot(p->normal, p->view), 1e-3f);
}

/* GGX, with Smith's height-correlated masking. */
LM_INLINE lm_vf highlight(const lanes *p, lm_vf alpha_squared) {
    lm_vf in = at_least(lm_vf3_dot(p->normal, p->light), 0), out = view_cosine(p);
    lm_vf masking = in * outline(out, alpha_squared) + out * outline(in, alpha_squared);
    return 0.5f * in * fresnel(p) * facets(p, alpha_squared) / at_least(masking, 1e-20f);
}

/* The cosine with its corner rounded off over `wrap` each way, scaled to reflect no more in all. */
LM_INLINE lm_vf soft_cosine(lm_vf cosine, lm_vf wrap) {
    lm_vf near = at_least(wrap - lm_vf_abs(cosine), 0);
    return (at_least(cosine, 0) + near * near / at_least(4 * wrap, 1e-6f)) * (1 - wrap * wrap / 3);
}

LM_INLINE void shade_surface(const lanes *p, const lm_points *points, int at, float radius,
                             lm_vf out[3]) {
    static const float reach[3] = {1, 0.55f, 0.4f};
    lm_vf wrap = lm_vf_load(points->wrap + at), cosine = lm_vf3_dot(p->normal, p->light);
    /* A bump that faces the light is still dark on the far side of the head. */
    lm_vf level = lm_vf3_dot(lm_batch3_load(points->smooth, at), p->light);
    lm_vf lit = lm_vf_clamp(4 * (level + wrap) / at_least(cosine + wrap, 1e-6f), 0, 1);
    lm_vf shine = {0};
    if (lm_vi_bits(p->specular > 0))
        shine = highlight(p, lm_vf_load(points->alpha_squared + at) + 0.12f * radius * radius);
    for (int c = 0; c < 3; c++)
        out[c] = lit * (p->diffuse[c] * soft_cosine(cosine, wrap * reach[c]) + shine);
}

/* Pi x a normal density. */
LM_INLINE lm_vf lobe(lm_vf x, float width) {
    return decay(x * x * (0.5f / (width * width))) * (1.2533141f / width);
}

/* Marschner's three lobes, seen from afar: reflected, transmitted, and reflected inside, each
 * tilted by the cuticle's scales. A broad fourth stands for what neighbouring strands scatter back.
 */
LM_INLINE void shade_strand(const lanes *p, lm_vf out[3]) {
    lm_vf in = lm_vf3_dot(p->normal, p->light), back = lm_vf3_dot(p->normal, p->view);
    lm_vf across = at_least(1 - in * in, 0), facing = lm_vf3_dot(p->light, p->view);
    lm_vf azimuth = lm_vf_clamp(
        (facing - in * back) / lm_vf_sqrt(at_least(across * (1 - back * back), 1e-8f)), -1, 1);
    lm_vf cone = in + back, front = 0.5f + 0.5f * azimuth;
    lm_vf reflected = lobe(cone + 0.08f, 0.13f) * lm_vf_sqrt(front) * 0.25f * fresnel(p);
    lm_vf transmitted = lobe(cone - 0.04f, 0.16f) * decay(3.65f * azimuth + 3.98f) * 0.3f;
    lm_vf inner = lobe(cone - 0.14f, 0.24f) * front * front * 0.07f;
    lm_vf scattered = lm_vf_sqrt(across) * (0.34f + 0.26f * facing);
    for (int c = 0; c < 3; c++)
        out[c] = reflected + p->diffuse[c] * (transmitted + inner + scattered);
}

static void shade(const lm_points *points, const lm_incident *light, lm_batch3 out) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lanes p = {lm_batch3_load(points->normal, at), lm_batch3_load(points->view, at),
                   lm_batch3_load(light->direction, at),
                   .specular = lm_vf_load(points->specular + at)};
        for (int c = 0; c < 3; c++)
            p.diffuse[c] = lm_vf_load(points->diffuse[c] + at);
        lm_vi is_strand = lm_vf_load(points->strand + at) > 0;
        lm_vf surface[3] = {0}, strand[3] = {0}, depth = lm_vf_load(light->depth + at);
        if (lm_vi_bits(~is_strand))
            shade_surface(&p, points, at, light->radius, surface);
        if (lm_vi_bits(is_strand))
            shade_strand(&p, strand);
        for (int c = 0; c < 3; c++)
            lm_vf_store(out[c] + at, lm_vf_select(is_strand, strand[c], surface[c]) *
                                         decay(depth * light->extinction[c]));
    }
}

static unsigned facing(const lm_points *points, const lm_batch3 directions) {
    unsigned bits = 0;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf level =
            lm_vf3_dot(lm_batch3_load(points->smooth, at), lm_batch3_load(directions, at));
        bits |= lm_vi_bits(level >= -lm_vf_load(points->wrap + at)) << at;
    }
    return bits;
}

/* How often the specular lobe is drawn. */
LM_INLINE lm_vf specular_odds(const lm_points *points, int at) {
    lm_vf sheen = lm_vf_load(points->sheen + at);
    lm_vf base = lm_vf3_dot(
        lm_batch3_load(points->diffuse, at),
        (lm_vf3){lm_vf_all(LM_LUMA_RED), lm_vf_all(LM_LUMA_GREEN), lm_vf_all(LM_LUMA_BLUE)});
    return sheen / at_least(sheen + base, 1e-12f);
}

/* The unit vector at this height along `axis`, and this many turns around it. The frame is that of
 * Duff and others, which needs no branch. */
LM_INLINE lm_vf3 around(lm_vf3 axis, lm_vf height, lm_vf turns) {
    lm_vf radius = lm_vf_sqrt(at_least(1 - height * height, 0));
    lm_vf x = radius * lm_vf_cosine(turns), y = radius * lm_vf_sine(turns);
    lm_vf sign = lm_vf_select(axis.z < 0, lm_vf_all(-1), lm_vf_all(1));
    lm_vf lean = x * axis.x + y * axis.y, along = height - lean / (1 + sign * axis.z);
    return (lm_vf3){x + along * axis.x, y + along * axis.y, height * axis.z - sign * lean};
}

/* Scales the part of `v` that lies across `normal`. */
LM_INLINE lm_vf3 squeeze(lm_vf3 v, lm_vf3 normal, lm_vf by) {
    return lm_vf3_unit(
        lm_vf3_add(lm_vf3_scale(v, by), lm_vf3_scale(normal, (1 - by) * lm_vf3_dot(v, normal))));
}

/* Off a facet that the viewer sees, by Dupuy and Benyoub's spherical caps. */
LM_INLINE lm_vf3 draw_reflection(const lanes *p, lm_vf alpha, lm_vf share, lm_vf turns) {
    lm_vf3 view = squeeze(p->view, p->normal, alpha);
    lm_vf height = 1 - share * (1 + lm_vf3_dot(view, p->normal));
    lm_vf3 facet = squeeze(lm_vf3_add(around(p->normal, height, turns), view), p->normal, alpha);
    return lm_vf3_sub(lm_vf3_scale(facet, 2 * lm_vf3_dot(facet, p->view)), p->view);
}

static void draw(const lm_points *points, const lm_batch2 drawn, lm_batch3 directions) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lanes p = {lm_batch3_load(points->normal, at), lm_batch3_load(points->view, at)};
        lm_vf share = lm_vf_load(drawn[0] + at), turns = lm_vf_load(drawn[1] + at) - 0.5f;
        lm_vf odds = specular_odds(points, at);
        lm_vf height = lm_vf_sqrt(lm_vf_clamp((1 - share) / at_least(1 - odds, 1e-12f), 0, 1));
        height += (height - 1) * lm_vf_load(points->wrap + at);
        height = lm_vf_select(lm_vf_load(points->strand + at) > 0, 1 - 2 * share, height);
        lm_vf3 way = around(p.normal, height, turns);
        lm_vi shiny = share < odds;
        if (lm_vi_bits(shiny)) {
            lm_vf alpha = lm_vf_sqrt(lm_vf_load(points->alpha_squared + at));
            way = lm_vf3_select(
                shiny, draw_reflection(&p, alpha, share / at_least(odds, 1e-12f), turns), way);
        }
        lm_batch3_store(directions, at, way);
    }
}

static void density(const lm_points *points, const lm_batch3 directions,
                    float densities[LM_BATCH]) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lanes p = {lm_batch3_load(points->normal, at), lm_batch3_load(points->view, at),
                   lm_batch3_load(directions, at)};
        lm_vf odds = specular_odds(points, at), wrap = lm_vf_load(points->wrap + at);
        lm_vf mixed = at_least(lm_vf3_dot(p.normal, p.light) + wrap, 0) / ((1 + wrap) * (1 + wrap));
        if (lm_vi_bits(odds > 0)) {
            lm_vf alpha_squared = lm_vf_load(points->alpha_squared + at), out = view_cosine(&p);
            mixed +=
                odds *
                (0.5f * facets(&p, alpha_squared) / (out + outline(out, alpha_squared)) - mixed);
        }
        mixed = lm_vf_select(lm_vf_load(points->strand + at) > 0, lm_vf_all(0.25f), mixed);
        lm_vf_store(densities + at, mixed * (float)(1 / LM_PI));
    }
}

LM_DEFINE_KERNELS(lm_points_kernels) = {shade, facing, draw, density};

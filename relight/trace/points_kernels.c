#include "core/vector.h"
#include "relight/trace/points.h"

/* A vector's worth of points, and their light. */
typedef struct {
    lm_vf3 normal, view, light;
    lm_vf diffuse[3], specular;
} lanes;

LM_INLINE lm_vf3 load(const lm_batch3 batch, int at) {
    return (lm_vf3){lm_vf_load(batch[0] + at), lm_vf_load(batch[1] + at),
                    lm_vf_load(batch[2] + at)};
}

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

/* GGX, with Smith's height-correlated masking. */
LM_INLINE lm_vf highlight(const lanes *p, lm_vf alpha_squared) {
    lm_vf3 n = p->normal,
           half = {p->light.x + p->view.x, p->light.y + p->view.y, p->light.z + p->view.z};
    /* The cross product keeps the precision that one minus a squared cosine would lose. */
    lm_vf3 off = {n.y * half.z - n.z * half.y, n.z * half.x - n.x * half.z,
                  n.x * half.y - n.y * half.x};
    lm_vf sine_squared = lm_vf3_dot(off, off) / at_least(lm_vf3_dot(half, half), 1e-12f);
    lm_vf spread = sine_squared + (1 - sine_squared) * alpha_squared;
    lm_vf in = at_least(lm_vf3_dot(n, p->light), 0), out = at_least(lm_vf3_dot(n, p->view), 1e-3f);
    lm_vf masking = in * lm_vf_sqrt(out * out * (1 - alpha_squared) + alpha_squared) +
                    out * lm_vf_sqrt(in * in * (1 - alpha_squared) + alpha_squared);
    return 0.5f * alpha_squared * in * fresnel(p) / at_least(spread * spread * masking, 1e-20f);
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
    lm_vf level = lm_vf3_dot(load(points->smooth, at), p->light);
    lm_vf lit = lm_vf_clamp(4 * (level + wrap) / at_least(cosine + wrap, 1e-6f), 0, 1);
    lm_vf shine = highlight(p, lm_vf_load(points->alpha_squared + at) + 0.12f * radius * radius);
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
        lanes p = {load(points->normal, at), load(points->view, at), load(light->direction, at),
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
        lm_vf level = lm_vf3_dot(load(points->smooth, at), load(directions, at));
        bits |= lm_vi_bits(level >= -lm_vf_load(points->wrap + at)) << at;
    }
    return bits;
}

LM_DEFINE_KERNELS(lm_points_kernels) = {shade, facing};

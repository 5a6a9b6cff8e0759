/* What a sculpt is made of: distances that are negative inside a shape, blends and curves. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_SHAPES_H
#define LM_RELIGHT_STAGE_PEOPLE_SHAPES_H

#include "core/geometry.h"
#include "core/random.h"

/* People are designed in millimetres, and their models are in metres. */
#define LM_MILLIMETRE 0.001

static inline double lm_mix(double a, double b, double share) {
    return a + (b - a) * share;
}
static inline double lm_square(double x) {
    return x * x;
}
/* Rises smoothly from 0 at `from` to 1 at `to`, which may be the lesser. */
static inline double lm_ease(double x, double from, double to) {
    double t = (x - from) / (to - from);
    t = LM_CLAMP(t, 0, 1);
    return t * t * (3 - 2 * t);
}
/* Like exp(-x^2 - y^2), but 0 from a radius of 2. */
static inline double lm_bump(double x, double y) {
    double rest = 1 - (x * x + y * y) / 4;
    return rest > 0 ? lm_square(rest * rest) : 0;
}

static inline lm_vec3 lm_vec3_step(lm_vec3 from, lm_vec3 way, double distance) {
    return lm_vec3_add(from, lm_vec3_scale(way, distance));
}
static inline lm_vec3 lm_vec3_mix(lm_vec3 a, lm_vec3 b, double share) {
    return lm_vec3_step(a, lm_vec3_sub(b, a), share);
}
static inline lm_vec3 lm_vec3_times(lm_vec3 a, lm_vec3 b) {
    return (lm_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline lm_vec3 lm_vec3_over(lm_vec3 a, lm_vec3 b) {
    return (lm_vec3){a.x / b.x, a.y / b.y, a.z / b.z};
}
/* Each coordinate is within `reach` of 0, and more often near it. */
static inline lm_vec3 lm_vec3_jitter(lm_random *random, double reach) {
    double v[3];
    for (int i = 0; i < 3; i++) {
        v[i] = lm_random_unit(random);
        v[i] -= lm_random_unit(random);
    }
    return lm_vec3_scale((lm_vec3){v[0], v[1], v[2]}, reach);
}

/* Both shapes, with a fillet where they come within `blend`. */
static inline double lm_shape_join(double a, double b, double blend) {
    double overlap = blend - fabs(a - b);
    return LM_MIN(a, b) - (overlap > 0 ? overlap * overlap / (4 * blend) : 0);
}
/* `a` without `b`. */
static inline double lm_shape_carve(double a, double b, double blend) {
    return -lm_shape_join(-a, b, blend);
}
static inline double lm_shape_ball(lm_vec3 p, lm_vec3 centre, double radius) {
    return lm_vec3_length(lm_vec3_sub(p, centre)) - radius;
}
static inline double lm_shape_egg(lm_vec3 p, lm_vec3 centre, lm_vec3 radii) {
    lm_vec3 inverse = {1 / radii.x, 1 / radii.y, 1 / radii.z};
    lm_vec3 q = lm_vec3_times(lm_vec3_sub(p, centre), inverse);
    double size = lm_vec3_length(q) + 1e-9;
    return (size - 1) * size / (lm_vec3_length(lm_vec3_times(q, inverse)) + 1e-10);
}
/* A rounded rod that tapers from `a` to `b`. */
static inline double lm_shape_rod(lm_vec3 p, lm_vec3 a, double radius_a, lm_vec3 b,
                                  double radius_b) {
    lm_vec3 axis = lm_vec3_sub(b, a);
    double t = lm_vec3_dot(lm_vec3_sub(p, a), axis) / lm_vec3_dot(axis, axis);
    t = LM_CLAMP(t, 0, 1);
    return lm_shape_ball(p, lm_vec3_step(a, axis, t), lm_mix(radius_a, radius_b, t));
}

/* A smooth curve near evenly spaced values, at a fractional index. */
double lm_curve(const double *values, int count, double index);
/* Smooth, within -1 and 1, with features of about the given size. */
double lm_mottle(lm_random random, lm_vec3 p, double size);

#endif

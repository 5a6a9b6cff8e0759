/* Vectors and rotations. Right-handed, +Y up; a camera looks along its -Z. Matrices are row-major
 * and act on column vectors. Angles are radians. */
#ifndef LM_CORE_GEOMETRY_H
#define LM_CORE_GEOMETRY_H

#include <math.h>
#include <stdbool.h>

#define LM_PI 3.14159265358979323846
#define LM_DEGREE (LM_PI / 180)

#define LM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LM_CLAMP(x, low, high) LM_MIN(LM_MAX(x, low), high)

typedef struct {
    double x, y, z;
} lm_vec3;

typedef struct {
    double m[3][3];
} lm_mat3;

static inline lm_vec3 lm_vec3_load(const float v[3]) {
    return (lm_vec3){v[0], v[1], v[2]};
}
static inline void lm_vec3_store(lm_vec3 v, float out[3]) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}
static inline lm_vec3 lm_vec3_add(lm_vec3 a, lm_vec3 b) {
    return (lm_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline lm_vec3 lm_vec3_sub(lm_vec3 a, lm_vec3 b) {
    return (lm_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline lm_vec3 lm_vec3_scale(lm_vec3 a, double s) {
    return (lm_vec3){a.x * s, a.y * s, a.z * s};
}
static inline double lm_vec3_dot(lm_vec3 a, lm_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline lm_vec3 lm_vec3_cross(lm_vec3 a, lm_vec3 b) {
    return (lm_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double lm_vec3_length(lm_vec3 a) {
    return sqrt(lm_vec3_dot(a, a));
}
static inline lm_vec3 lm_vec3_unit(lm_vec3 a) {
    return lm_vec3_scale(a, 1 / lm_vec3_length(a));
}
static inline double lm_vec3_angle(lm_vec3 a, lm_vec3 b) {
    return atan2(lm_vec3_length(lm_vec3_cross(a, b)), lm_vec3_dot(a, b));
}
static inline lm_vec3 lm_mat3_apply(const lm_mat3 *r, lm_vec3 v) {
    return (lm_vec3){r->m[0][0] * v.x + r->m[0][1] * v.y + r->m[0][2] * v.z,
                     r->m[1][0] * v.x + r->m[1][1] * v.y + r->m[1][2] * v.z,
                     r->m[2][0] * v.x + r->m[2][1] * v.y + r->m[2][2] * v.z};
}

/* `x` brought into [0, n). */
static inline int lm_wrap(int x, int n) {
    x %= n;
    return x < 0 ? x + n : x;
}

lm_mat3 lm_mat3_diagonal(double x, double y, double z);
/* Swaps left and right, or nothing. */
static inline lm_mat3 lm_mat3_mirror(bool mirrored) {
    return lm_mat3_diagonal(mirrored ? -1 : 1, 1, 1);
}
lm_mat3 lm_mat3_multiply(lm_mat3 a, lm_mat3 b);
lm_mat3 lm_mat3_transpose(lm_mat3 a);
double lm_mat3_determinant(lm_mat3 a);
/* Least squares: adds `weight` v v^T to a sum, and solves a system of such a sum. False if its
 * determinant is under `least` times that of an even spread with the same trace. */
void lm_mat3_add_outer(lm_mat3 *sum, lm_vec3 v, double weight);
bool lm_mat3_solve(const lm_mat3 *sum, lm_vec3 right, double least, lm_vec3 *solution);
/* Ry(-yaw) Rx(pitch) Rz(-roll): positive yaw turns right, pitch looks up, roll turns clockwise. */
lm_mat3 lm_mat3_pose(double yaw, double pitch, double roll);
/* The right-handed turn about a vector by its length. */
lm_mat3 lm_mat3_about(lm_vec3 turn);
/* With the values that lm_mat3_store keeps. */
lm_mat3 lm_mat3_rounded(lm_mat3 a);
void lm_mat3_store(lm_mat3 a, float out[9]);

#endif

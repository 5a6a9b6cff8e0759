/* Fitting rotations: the small turns between them, and sums of their weights. */
#ifndef LM_CORE_ROTATION_H
#define LM_CORE_ROTATION_H

#include "core/geometry.h"

/* The turn, under half a circle, whose lm_mat3_about times `from` is `to`. */
static inline lm_vec3 lm_mat3_between(lm_mat3 from, lm_mat3 to) {
    lm_mat3 r = lm_mat3_multiply(to, lm_mat3_transpose(from));
    lm_vec3 axis = {r.m[2][1] - r.m[1][2], r.m[0][2] - r.m[2][0], r.m[1][0] - r.m[0][1]};
    double sine = lm_vec3_length(axis);
    double angle = atan2(sine, r.m[0][0] + r.m[1][1] + r.m[2][2] - 1);
    return lm_vec3_scale(axis, sine > 0 ? angle / sine : 0);
}

static inline void lm_mat3_add_scaled(lm_mat3 *sum, const lm_mat3 *part, double scale) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->m[i][j] += scale * part->m[i][j];
}

/* Of the quaternion w + v, which need not have length 1. */
static inline lm_mat3 lm_mat3_of_quaternion(double w, lm_vec3 v) {
    double sine = lm_vec3_length(v);
    return lm_mat3_about(lm_vec3_scale(v, sine > 0 ? 2 * atan2(sine, w) / sine : 0));
}

#endif

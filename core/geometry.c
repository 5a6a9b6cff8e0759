#include "core/geometry.h"

lm_mat3 lm_mat3_diagonal(double x, double y, double z) {
    return (lm_mat3){{{x, 0, 0}, {0, y, 0}, {0, 0, z}}};
}

lm_mat3 lm_mat3_multiply(lm_mat3 a, lm_mat3 b) {
    lm_mat3 product = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                product.m[i][j] += a.m[i][k] * b.m[k][j];
    return product;
}

lm_mat3 lm_mat3_transpose(lm_mat3 a) {
    lm_mat3 turned;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            turned.m[i][j] = a.m[j][i];
    return turned;
}

double lm_mat3_determinant(lm_mat3 a) {
    lm_vec3 rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = (lm_vec3){a.m[i][0], a.m[i][1], a.m[i][2]};
    return lm_vec3_dot(rows[0], lm_vec3_cross(rows[1], rows[2]));
}

lm_mat3 lm_mat3_pose(double yaw, double pitch, double roll) {
    lm_mat3 y = {{{cos(yaw), 0, -sin(yaw)}, {0, 1, 0}, {sin(yaw), 0, cos(yaw)}}};
    lm_mat3 x = {{{1, 0, 0}, {0, cos(pitch), -sin(pitch)}, {0, sin(pitch), cos(pitch)}}};
    lm_mat3 z = {{{cos(roll), sin(roll), 0}, {-sin(roll), cos(roll), 0}, {0, 0, 1}}};
    return lm_mat3_multiply(y, lm_mat3_multiply(x, z));
}

lm_mat3 lm_mat3_about(lm_vec3 turn) {
    double angle = lm_vec3_length(turn), c = cos(angle);
    if (angle == 0)
        return lm_mat3_diagonal(1, 1, 1);
    lm_vec3 axis = lm_vec3_scale(turn, 1 / angle), s = lm_vec3_scale(axis, sin(angle));
    lm_mat3 r = {{{c, -s.z, s.y}, {s.z, c, -s.x}, {-s.y, s.x, c}}};
    lm_mat3_add_outer(&r, axis, 1 - c);
    return r;
}

lm_mat3 lm_mat3_rounded(lm_mat3 a) {
    for (int i = 0; i < 9; i++)
        a.m[i / 3][i % 3] = (float)a.m[i / 3][i % 3];
    return a;
}

void lm_mat3_store(lm_mat3 a, float out[9]) {
    for (int i = 0; i < 9; i++)
        out[i] = (float)a.m[i / 3][i % 3];
}

void lm_mat3_add_outer(lm_mat3 *sum, lm_vec3 v, double weight) {
    const double parts[] = {v.x, v.y, v.z};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->m[i][j] += weight * parts[i] * parts[j];
}

bool lm_mat3_solve(const lm_mat3 *sum, lm_vec3 right, double least, lm_vec3 *solution) {
    const double(*m)[3] = sum->m;
    lm_vec3 a = {m[0][0], m[0][1], m[0][2]}, b = {m[1][0], m[1][1], m[1][2]};
    lm_vec3 c = {m[2][0], m[2][1], m[2][2]}, bc = lm_vec3_cross(b, c);
    double determinant = lm_vec3_dot(a, bc), even = (a.x + b.y + c.z) / 3;
    if (!(determinant > least * even * even * even))
        return false;
    lm_vec3 scaled = {lm_vec3_dot(bc, right), lm_vec3_dot(lm_vec3_cross(c, a), right),
                      lm_vec3_dot(lm_vec3_cross(a, b), right)};
    *solution = lm_vec3_scale(scaled, 1 / determinant);
    return true;
}

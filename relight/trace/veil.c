#include "relight/trace/veil.h"

/* The outermost nodes stay empty, so that a sweep has nothing to read beyond them. */
enum { SIDE = LM_VEIL_SIDE, MARGIN = 3 };

void lm_veil_free(lm_veil *veil) {
    for (int k = 0; k < 3; k++)
        free(veil->density[k]);
    *veil = (lm_veil){0};
}

static void to_nodes(const lm_veil *veil, lm_vec3 position, float at[3]) {
    const double p[3] = {position.x, position.y, position.z};
    for (int k = 0; k < 3; k++)
        at[k] = (float)(p[k] - veil->origin[k]) * veil->scale[k];
}

static int corner_index(const float at[3], int corner) {
    return (((int)at[0] + (corner >> 2)) * SIDE + (int)at[1] + (corner >> 1 & 1)) * SIDE +
           (int)at[2] + (corner & 1);
}

static float corner_weight(const float at[3], int corner) {
    float weight = 1;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        float part = at[k] - (float)(int)at[k];
        weight *= corner >> (2 - k) & 1 ? part : 1 - part;
    }
    return weight;
}

static float density_at(const lm_veil *veil, const float at[3]) {
    for (int k = 0; k < 3; k++)
        if (!(at[k] >= 0 && at[k] < SIDE - 1))
            return 0;
    float sum = 0;
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; corner++)
        sum += veil->density[0][corner_index(at, corner)] * corner_weight(at, corner);
    return sum;
}

/* Spreads a strand over the nodes near its control polygon, and returns its cross-section. */
static double add_strand(lm_veil *veil, const float (*points)[4], int count) {
    double total = 0, per_volume = (double)veil->scale[0] * veil->scale[1] * veil->scale[2];
    for (const float(*p)[4] = points; p + 1 < points + count; p++) {
        lm_vec3 start = {p[0][0], p[0][1], p[0][2]}, end = {p[1][0], p[1][1], p[1][2]};
        /* Pi / 4 is the mean sine between a strand and a ray. */
        double section = lm_vec3_length(lm_vec3_sub(end, start)) * (p[0][3] + p[1][3]) * LM_PI / 4;
        /* The spline starts near the second control point, and ends near the last but one. */
        if (p == points || p + 2 == points + count)
            continue;
        float from[3], to[3], at[3], longest = 0;
        to_nodes(veil, start, from);
        to_nodes(veil, end, to);
        for (int k = 0; k < 3; k++)
            longest = LM_MAX(longest, fabsf(to[k] - from[k]));
        int pieces = (int)longest + 1;
        float each = (float)(section * per_volume / pieces);
        for (int i = 0; i < pieces; i++) {
            for (int k = 0; k < 3; k++)
                at[k] = from[k] + (to[k] - from[k]) * ((float)i + 0.5f) / (float)pieces;
#pragma GCC unroll 8
            for (int corner = 0; corner < 8; corner++)
                veil->density[0][corner_index(at, corner)] += each * corner_weight(at, corner);
        }
        total += section;
    }
    return total;
}

lm_status lm_veil_create(const lm_model *model, lm_veil *veil, lm_error *err) {
    lm_box box = lm_model_hair_bounds(model);
    if (!(lm_box_extent(&box) > 0))
        return LM_OK;
    for (int k = 0; k < 3; k++) {
        float span = LM_MAX(box.high[k] - box.low[k], 0.25f * lm_box_extent(&box));
        veil->scale[k] = (SIDE - 1 - 2 * MARGIN) / span;
        veil->origin[k] = box.low[k] - MARGIN / veil->scale[k];
        if (!(veil->density[k] = lm_alloc_zeroed(LM_VEIL_NODES, sizeof(float))))
            return LM_FAIL_MEMORY(err);
    }
    double total = 1e-30, colour[3] = {0};
    for (const lm_hair *hair = model->hairs; hair < model->hairs + model->hair_count; hair++)
        for (size_t i = 0; i < (size_t)hair->strand_count; i++) {
            double section =
                add_strand(veil, hair->points + i * hair->points_each, hair->points_each);
            total += section;
            for (int c = 0; c < 3; c++)
                colour[c] += section * hair->colours[i][c];
        }
    for (int c = 0; c < 3; c++)
        veil->extinction[c] = (float)(1 - 0.85 * pow(LM_MIN(colour[c] / total, 1), 0.4));
    for (int k = 1; k < 3; k++)
        for (int i = 0; i < LM_VEIL_NODES; i++)
            veil->density[k][i % (SIDE * SIDE) * SIDE + i / (SIDE * SIDE)] =
                veil->density[k - 1][i];
    return LM_OK;
}

float lm_veil_depth(const lm_veil *veil, lm_vec3 position, lm_vec3 direction) {
    if (!veil->density[0])
        return 0;
    float start[3], step[3] = {(float)direction.x, (float)direction.y, (float)direction.z};
    float fastest = 0, enter = LM_VEIL_CLEARANCE, leave = INFINITY, sum = 0;
    to_nodes(veil, position, start);
    for (int k = 0; k < 3; k++) {
        step[k] *= veil->scale[k];
        fastest = LM_MAX(fastest, fabsf(step[k]));
    }
    for (int k = 0; k < 3; k++) {
        step[k] = step[k] / fastest + 1e-20f;
        float low = -start[k] / step[k], high = (SIDE - 1 - start[k]) / step[k];
        enter = LM_MAX(enter, LM_MIN(low, high));
        leave = LM_MIN(leave, LM_MAX(low, high));
    }
    for (int i = 0; (float)i < leave - enter; i++) {
        float t = enter + (float)i + 0.5f;
        sum += density_at(veil, (float[]){start[0] + step[0] * t, start[1] + step[1] * t,
                                          start[2] + step[2] * t});
    }
    return sum / fastest;
}

lm_vec3 lm_veil_outward(const lm_veil *veil, lm_vec3 position) {
    if (!veil->density[0])
        return (lm_vec3){0};
    float at[3];
    to_nodes(veil, position, at);
    double fall[3], total = 1e-30;
    for (int k = 0; k < 3; k++) {
        float before[3] = {at[0], at[1], at[2]}, after[3] = {at[0], at[1], at[2]};
        before[k] -= 1;
        after[k] += 1;
        double behind = density_at(veil, before), ahead = density_at(veil, after);
        fall[k] = (behind - ahead) * veil->scale[k];
        total += (behind + ahead) * veil->scale[k];
    }
    return (lm_vec3){fall[0] / total, fall[1] / total, fall[2] / total};
}

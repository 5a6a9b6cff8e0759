#include "core/vector.h"
#include "gen/synth/solids.h"

#define FAR lm_vf_all(1e15f)

typedef struct {
    float origin[3], direction[3], inverse[3], length;
} ray;

/* Where a ray enters and leaves each solid. A miss leaves before it enters, the more so the wider.
 */
typedef struct {
    lm_vf enter, leave;
} span;

LM_INLINE ray ray_of(const lm_segment *segment) {
    lm_vec3 o = segment->origin, d = segment->direction;
    ray r = {{o.x, o.y, o.z}, {d.x, d.y, d.z}, .length = segment->length};
#pragma GCC unroll 3
    for (int a = 0; a < 3; a++)
        r.inverse[a] = 1 / (r.direction[a] + copysignf(1e-12f, r.direction[a]));
    return r;
}

LM_INLINE lm_vi exists(int first, int count) {
    return lm_vi_lanes() + first < count;
}

LM_INLINE float least_lane(lm_vf v) {
#pragma GCC unroll 4
    for (int step = LM_LANES / 2; step > 0; step /= 2) {
        lm_vf swapped;
        LM_EACH_LANE(i) swapped[i] = v[i ^ step];
        v = lm_vf_min(v, swapped);
    }
    return v[0];
}

LM_INLINE span box_span(const lm_solids *solids, int first, const ray *r) {
    span s = {-FAR, FAR};
#pragma GCC unroll 3
    for (int a = 0; a < 3; a++) {
        lm_vf low = (lm_vf_load(solids->low[a] + first) - r->origin[a]) * r->inverse[a];
        lm_vf high = (lm_vf_load(solids->high[a] + first) - r->origin[a]) * r->inverse[a];
        s.enter = lm_vf_max(s.enter, lm_vf_min(low, high));
        s.leave = lm_vf_min(s.leave, lm_vf_max(low, high));
    }
    return s;
}

/* How far along the ray each ball's centre lies, and how far aside, squared. */
LM_INLINE lm_vf ball_along(const lm_solids *solids, int first, const ray *r, lm_vf *aside) {
    lm_vf along = {0}, square = {0};
#pragma GCC unroll 3
    for (int a = 0; a < 3; a++) {
        lm_vf offset = lm_vf_load(solids->centre[a] + first) - r->origin[a];
        along += offset * r->direction[a];
        square += offset * offset;
    }
    *aside = lm_vf_max(square - along * along, lm_vf_all(0));
    return along;
}

static int hit(const lm_solids *solids, lm_segment *segment) {
    ray r = ray_of(segment);
    lm_vf nearest = lm_vf_all(r.length);
    lm_vi which = lm_vi_all(-1);
    for (int i = 0; i < solids->boxes; i += LM_LANES) {
        span s = box_span(solids, i, &r);
        lm_vi better =
            exists(i, solids->boxes) & (s.enter > 0) & (s.enter <= s.leave) & (s.enter < nearest);
        nearest = lm_vf_select(better, s.enter, nearest);
        which = lm_vi_select(better, lm_vi_lanes() + i, which);
    }
    for (int i = 0; i < solids->balls; i += LM_LANES) {
        lm_vf aside, along = ball_along(solids, i, &r, &aside);
        lm_vf radius = lm_vf_load(solids->radius + i), depth = radius * radius - aside;
        if (!lm_vi_bits(depth > 0))
            continue;
        lm_vf enter = along - lm_vf_sqrt(lm_vf_abs(depth));
        lm_vi better = (depth > 0) & (enter > 0) & (enter < nearest);
        nearest = lm_vf_select(better, enter, nearest);
        which = lm_vi_select(better, lm_vi_lanes() + i + LM_MAX_SOLIDS, which);
    }
    segment->length = least_lane(nearest);
    return which[__builtin_ctz(lm_vi_bits(nearest == (float)segment->length))];
}

static float clearance(const lm_solids *solids, const lm_segment *segment) {
    ray r = ray_of(segment);
    lm_vf least = FAR;
    for (int i = 0; i < solids->boxes; i += LM_LANES) {
        span s = box_span(solids, i, &r);
        lm_vi between = exists(i, solids->boxes) & (s.leave > 0) & (s.enter < r.length);
        least = lm_vf_min(least, lm_vf_select(between, (s.enter - s.leave) / (2 * s.leave), FAR));
        if (lm_vi_bits(least <= 0))
            return 0;
    }
    for (int i = 0; i < solids->balls; i += LM_LANES) {
        lm_vf aside, along = ball_along(solids, i, &r, &aside);
        lm_vi between = exists(i, solids->balls) & (along > 0) & (along < r.length);
        lm_vf gap = lm_vf_sqrt(aside) - lm_vf_load(solids->radius + i);
        least = lm_vf_min(least, lm_vf_select(between, gap / along, FAR));
    }
    return LM_MAX(least_lane(least), 0);
}

static float distance(const lm_solids *solids, lm_vec3 point) {
    const float p[3] = {point.x, point.y, point.z};
    lm_vf least = FAR;
    for (int i = 0; i < solids->boxes; i += LM_LANES) {
        lm_vf square = {0};
#pragma GCC unroll 3
        for (int a = 0; a < 3; a++) {
            lm_vf outside = lm_vf_max(lm_vf_load(solids->low[a] + i) - p[a],
                                      p[a] - lm_vf_load(solids->high[a] + i));
            outside = lm_vf_max(outside, lm_vf_all(0));
            square += outside * outside;
        }
        least = lm_vf_min(least, lm_vf_select(exists(i, solids->boxes), square, FAR));
    }
    least = lm_vf_sqrt(least);
    for (int i = 0; i < solids->balls; i += LM_LANES) {
        lm_vf square = {0};
#pragma GCC unroll 3
        for (int a = 0; a < 3; a++) {
            lm_vf offset = lm_vf_load(solids->centre[a] + i) - p[a];
            square += offset * offset;
        }
        lm_vf gap = lm_vf_sqrt(square) - lm_vf_load(solids->radius + i);
        least = lm_vf_min(least, lm_vf_select(exists(i, solids->balls), gap, FAR));
    }
    return LM_MAX(least_lane(least), 0);
}

LM_DEFINE_KERNELS(lm_solids_kernels) = {hit, clearance, distance};

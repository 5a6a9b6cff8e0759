#include "audit/score_kernels.h"

#include "core/vector.h"

/* Zero in the lanes past the end. */
LM_INLINE lm_vf within(lm_vf v, int left) {
    return left >= LM_LANES ? v : (lm_vf)((lm_vi)v & (lm_vi_lanes() < left));
}

static double rectify(const float *values, int count, float *out) {
    lm_vf sums = {0};
    lm_vi sound = lm_vi_all(-1);
    for (int i = 0; i < count; i += LM_LANES) {
        float last[LM_LANES] = {0};
        lm_vf v = count - i >= LM_LANES
                      ? lm_vf_load(values + i)
                      : lm_vf_load(memcpy(last, values + i, (count - i) * sizeof *last));
        sound &= lm_vf_abs(v) <= LM_SCORE_BRIGHTEST;
        v = lm_vf_max(v, lm_vf_all(0));
        lm_vf_store(out + i, v);
        sums += v;
    }
    return lm_vi_bits(~sound) ? NAN : lm_vf_sum(sums);
}

static void accumulate(const float *values, int count, float weight, float *sums) {
#pragma omp simd
    for (int i = 0; i < count; i++)
        sums[i] += weight * values[i];
}

/* Through the power itself: the quicker fit that makes 8-bit codes is too coarse for a score. */
LM_INLINE lm_vf srgb(lm_vf v) {
    return lm_vf_select(v <= 0.0031308f, v * 12.92f, lm_vf_encode(v, 2.4f) * 1.055f - 0.055f);
}

static void encode(const float *values, size_t count, lm_score_curve curve, float *out) {
    for (size_t i = 0; i < count; i += LM_LANES) {
        lm_vf v = lm_vf_load(values + i) * curve.scale;
        if (curve.encoding == LM_AS_SRGB)
            v = srgb(v);
        else if (curve.encoding == LM_AS_LOG)
            v = lm_vf_min(lm_vf_log2(lm_vf_clamp(v, 0, 1e30f) + 1) * 0.30103f,
                          lm_vf_all(curve.decades));
        lm_vf_store(out + i, v);
    }
}

static float highest(float *values, int count, float scale) {
    lm_vf most = {0};
    int i = 0;
    for (; i + LM_LANES <= count; i += LM_LANES) {
        lm_vf v = lm_vf_load(values + i) * scale;
        lm_vf_store(values + i, v);
        most = lm_vf_max(most, v);
    }
    float found = 0;
    LM_EACH_LANE(lane) found = LM_MAX(found, most[lane]);
    for (; i < count; i++) {
        values[i] *= scale;
        found = LM_MAX(found, values[i]);
    }
    return found;
}

static void gather(const float *in, const lm_score_tap *taps, int count, float *out) {
    enum { WIDE = LM_MIN(LM_SCORE_GATHERED / LM_LANES, 12) };
    for (int i = 0; i < LM_SCORE_GATHERED; i += WIDE * LM_LANES) {
        lm_vf sums[WIDE] = {0};
        for (int k = 0; k < count; k++) {
#pragma GCC unroll 12
            for (int j = 0; j < WIDE; j++)
                sums[j] += lm_vf_load(in + taps[k].offset + i + j * LM_LANES) * taps[k].weight;
        }
#pragma GCC unroll 12
        for (int j = 0; j < WIDE; j++)
            lm_vf_store(out + i + j * LM_LANES, sums[j]);
    }
}

LM_INLINE lm_vf3 colours(const float *rgb, int left) {
    return (lm_vf3){within(lm_vf_channel(rgb, 0), left), within(lm_vf_channel(rgb, 1), left),
                    within(lm_vf_channel(rgb, 2), left)};
}
LM_INLINE lm_vf3 scaled(lm_vf3 v, lm_vf scale) {
    return (lm_vf3){v.x * scale, v.y * scale, v.z * scale};
}
LM_INLINE lm_vf squared_gap(lm_vf3 a, lm_vf3 b) {
    lm_vf3 gap = {a.x - b.x, a.y - b.y, a.z - b.z};
    return lm_vf3_dot(gap, gap);
}

/* Each colour is first brought near 1, so that no product leaves a float's range. */
LM_INLINE lm_vf turns_between(lm_vf3 p, lm_vf3 t) {
    lm_vf level = p.x + p.y + p.z;
    lm_vi same = (p.x == t.x) & (p.y == t.y) & (p.z == t.z);
    p = scaled(p, 1 / (level + 1e-30f));
    t = scaled(t, 1 / (t.x + t.y + t.z + 1e-30f));
    lm_vf3 cross = {p.y * t.z - p.z * t.y, p.z * t.x - p.x * t.z, p.x * t.y - p.y * t.x};
    lm_vf turns = lm_vf_turns(lm_vf_sqrt(lm_vf3_dot(cross, cross)), lm_vf3_dot(p, t));
    /* A fused multiply and add leaves a trace of an angle even between equal colours. */
    return lm_vf_select(level > 0, (lm_vf)((lm_vi)turns & ~same), lm_vf_all(0.25f));
}

static lm_sphere_sums compare(const float *predicted, const float *truth, const float *weights,
                              int count) {
    lm_vf weight = {0}, pp = {0}, pt = {0}, squares = {0}, lit = {0}, turns = {0};
    for (int i = 0; i < count; i += LM_LANES) {
        lm_vf3 p = colours(predicted + 3 * i, count - i), t = colours(truth + 3 * i, count - i);
        lm_vf w = within(lm_vf_load(weights + i), count - i);
        weight += w;
        pp += w * lm_vf3_dot(p, p);
        pt += w * lm_vf3_dot(p, t);
        squares += w * squared_gap(p, t);
        w = (lm_vf)((lm_vi)w & (t.x + t.y + t.z > 0));
        lit += w;
        turns += w * turns_between(p, t);
    }
    lm_sphere_sums sums = {.weight = lm_vf_sum(weight),
                           .pp = lm_vf_sum(pp),
                           .pt = lm_vf_sum(pt),
                           .squares = lm_vf_sum(squares),
                           .lit = lm_vf_sum(lit),
                           .turns = lm_vf_sum(turns)};
    /* A second pass: to get this from the sums would cancel most of their digits. */
    lm_vf scale = lm_vf_all(sums.pp > 0 ? (float)(sums.pt / sums.pp) : 0), residue = {0};
    for (int i = 0; i < count; i += LM_LANES)
        residue += within(lm_vf_load(weights + i), count - i) *
                   squared_gap(scaled(colours(predicted + 3 * i, count - i), scale),
                               colours(truth + 3 * i, count - i));
    sums.residue = lm_vf_sum(residue);
    return sums;
}

LM_DEFINE_KERNELS(lm_score_kernels) = {rectify, accumulate, encode, highest, gather, compare};

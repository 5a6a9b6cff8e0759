#include "matting/ratio_kernels.h"

#include "core/vector.h"

/* Deviations, as shares of the backlight, that rounding may cause where no noise was measured. */
static const float least_backing_noise = 3e-4f, least_subject_noise = 5e-5f;

/* The plate's 3x3 mean less its centre, and its variance. */
LM_INLINE lm_vf neighbourhood(const float *plate, int stride, float scale, lm_vf *variance) {
    lm_vf centre = lm_vf_load(plate), sum = {0}, squares = {0};
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++)
        if (k != 4) {
            lm_vf step = lm_vf_load(plate + (k / 3 - 1) * stride + k % 3 - 1) - centre;
            sum += step;
            squares += step * step;
        }
    *variance = (squares - sum * sum * (1.f / 9)) * (scale * scale / 8);
    /* A neighbour that is not finite does not spoil the centre. */
    lm_vi finite = *variance < INFINITY;
    *variance = (lm_vf)((lm_vi)*variance & finite);
    return (lm_vf)((lm_vi)(sum * (scale / 9)) & finite);
}

static void divide(const lm_ratio_planes *planes, const lm_ratio_model *model, float row_doubt,
                   int at, int count) {
    const lm_ratio_planes p = *planes;
    const lm_ratio_model m = *model;
    const float scale = 1 / m.unit, per_noise = 1 / (m.subject_noise + least_subject_noise);
    const float *doubt = p.doubt + at % p.stride;
    row_doubt += least_backing_noise * least_backing_noise;
    for (int i = at; i < at + count; i += LM_LANES, doubt += LM_LANES) {
        lm_vf s = lm_vf_load(p.silhouette + i) * scale, b = lm_vf_load(p.plate + i) * scale, local;
        lm_vf to_mean = neighbourhood(p.plate + i, p.stride, scale, &local);
        /* Half the noise is the plate's. A Wiener filter takes that out, and leaves texture. */
        lm_vf noise = m.variance[0] + b * (m.variance[1] + b * m.variance[2]);
        lm_vf smoothing = lm_vf_clamp(0.5f * noise / (local + 1e-20f), 0, 1);
        b += smoothing * to_mean;
        noise = noise * (1 - 0.45f * smoothing) + m.resampling * local +
                (lm_vf_load(doubt) + row_doubt) * b * b;

        lm_vf backlight = b - (m.spill.constant + m.spill.share * b), blocked = b - s;
        lm_vi sound = (backlight > m.darkest) & (lm_vf_abs(blocked) < INFINITY);
        lm_vf alpha = lm_vf_clamp(blocked / backlight, 0, 1);
        lm_vf covered = blocked / lm_vf_sqrt(noise);
        lm_vf open = (s - (m.brightest_spill.constant + m.brightest_spill.share * b)) * per_noise;
        lm_vf_store(p.alpha + i, lm_vf_select(sound, alpha, lm_vf_all(NAN)));
        lm_vi_store(p.covered + i, (lm_vi)covered & sound);
        lm_vi_store(p.open + i, (lm_vi)open & sound);
    }
}

/* A hair too faint for one pixel to show stands out along a line, and a veil over a square. */
LM_INLINE lm_vi stands_out(const float *centre, int stride, lm_snap_limits limits) {
    lm_vf square = {0}, across = {0}, down = {0}, falling = {0}, rising = {0};
#pragma GCC unroll 25
    for (int k = 0; k < 25; k++) {
        const int x = k % 5 - LM_SNAP_REACH, y = k / 5 - LM_SNAP_REACH;
        lm_vf v = lm_vf_load(centre + y * stride + x);
        /* A corner is nearly three pixels off: an edge there must not decide alone. */
        if (abs(x * y) == LM_SNAP_REACH * LM_SNAP_REACH)
            v = lm_vf_min(v, lm_vf_all(3));
        if (y == 0)
            across += v;
        else
            square += v;
        if (x == 0)
            down += v;
        if (x == y)
            falling += v;
        if (x == -y)
            rising += v;
    }
    lm_vf line = lm_vf_max(lm_vf_max(across, down), lm_vf_max(falling, rising));
    return (lm_vf_load(centre) > limits.pixel) | (line > limits.line) |
           (square + across > limits.square);
}

static void snap(const lm_ratio_planes *planes, lm_snap_limits covered, lm_snap_limits open, int at,
                 int count) {
    const lm_ratio_planes p = *planes;
    for (int i = at; i < at + count; i += LM_LANES) {
        lm_vf alpha = lm_vf_load(p.alpha + i);
        lm_vi low = (alpha > 0) & (alpha < 0.5f), high = (alpha >= 0.5f) & (alpha < 1);
        if (lm_vi_bits(low))
            alpha = lm_vf_select(low & ~stands_out(p.covered + i, p.stride, covered), lm_vf_all(0),
                                 alpha);
        if (lm_vi_bits(high))
            alpha =
                lm_vf_select(high & ~stands_out(p.open + i, p.stride, open), lm_vf_all(1), alpha);
        lm_vf_store(p.alpha + i, alpha);
    }
}

LM_DEFINE_KERNELS(lm_ratio_kernels) = {divide, snap};

/* Two upper bounds on similarity. Both leave room for rounding, so the kernel set changes how soon
 * a pair is dismissed, and never which pairs match. */
#include "core/vector.h"
#include "splits/likeness.h"

enum { ROWS = LM_FINGERPRINT_ROWS, WAVES = LM_FINGERPRINT_WAVES, VALUES = 2 * ROWS * WAVES };

#define ROOM 0.99f
/* Between steps, a series rises at most by the secant of half its fastest wave's step. */
#define HALF_STEP_COSINE 0.9238f

static void prepare(const lm_fingerprint *print, lm_probe *probe) {
    const int8_t *from = (const int8_t *)print->waves;
    float *to = (float *)probe->waves;
    int energy = 0;
    for (int i = 0; i < VALUES; i++)
        energy += from[i] * from[i];
    float scale = energy ? 1 / sqrtf((float)energy) : 0;
#pragma omp simd
    for (int i = 0; i < VALUES; i++)
        to[i] = (float)from[i] * scale;
}

LM_INLINE float total(lm_vf v) {
    lm_v4 quarters[LM_LANES / 4], sum = {0};
    memcpy(quarters, &v, sizeof v);
    for (int i = 0; i < LM_LANES / 4; i++)
        sum += quarters[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* A turn and its opposite share their cosines, and their sines but for the sign. */
LM_INLINE bool some_turn_reaches(float (*series)[WAVES], const lm_probe_turns *turns, float least) {
    lm_vi reached = {0};
#pragma GCC unroll 4
    for (int i = 0; i < LM_PROBE_TURNS; i += LM_LANES) {
        lm_vf even = {0}, odd = {0};
#pragma GCC unroll 16
        for (int k = 0; k < WAVES; k++) {
            even += series[0][k] * lm_vf_load(turns->at[k][0] + i);
            odd += series[1][k] * lm_vf_load(turns->at[k][1] + i);
        }
        reached |= lm_vf_abs(even) + lm_vf_abs(odd) >= least * HALF_STEP_COSINE;
    }
    return lm_vi_bits(reached);
}

static bool may_reach(const lm_probe *a, const lm_probe *b, const lm_probe_turns *turns,
                      float least) {
    float series[2][2][WAVES]; /* as it is, then mirrored */
    lm_vf amplitudes[2] = {0};
    for (int k = 0; k < WAVES; k += LM_LANES) {
        lm_vf cc = {0}, ss = {0}, sc = {0}, cs = {0};
#pragma GCC unroll 2
        for (int y = 0; y < ROWS; y++) {
            lm_vf ac = lm_vf_load(a->waves[y][0] + k), as = lm_vf_load(a->waves[y][1] + k);
            lm_vf bc = lm_vf_load(b->waves[y][0] + k), bs = lm_vf_load(b->waves[y][1] + k);
            cc += ac * bc, ss += as * bs, sc += as * bc, cs += ac * bs;
        }
        lm_vf cosines[] = {cc + ss, cc - ss}, sines[] = {sc - cs, sc + cs};
#pragma GCC unroll 2
        for (int hand = 0; hand < 2; hand++) {
            lm_vf_store(series[hand][0] + k, cosines[hand]);
            lm_vf_store(series[hand][1] + k, sines[hand]);
            amplitudes[hand] +=
                lm_vf_sqrt(cosines[hand] * cosines[hand] + sines[hand] * sines[hand]);
        }
    }
    least *= ROOM;
    for (int hand = 0; hand < 2; hand++)
        if (total(amplitudes[hand]) >= least && some_turn_reaches(series[hand], turns, least))
            return true;
    return false;
}

LM_DEFINE_KERNELS(lm_likeness_kernels) = {prepare, may_reach};

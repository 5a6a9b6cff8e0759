/* The columns of a disc grow towards its centre, so each column's sum is the last one's and a few
 * rows more. A result is then two shifted reads of each. */
#include "core/disc.h"
#include "core/vector.h"

enum { GROUP = 4, STEP = GROUP * LM_LANES, SPAN = 384 };
_Static_assert(SPAN % STEP == 0 && SPAN >= 8 * LM_DISC_MOST_RADIUS + STEP, "no room for a result");

#define EACH(g) _Pragma("GCC unroll 4") for (int(g) = 0; (g) < GROUP; (g)++)

/* The rows `y` above and below. The middle row comes twice, and is halved. */
LM_INLINE lm_vf pair(const float *at, ptrdiff_t stride, int y, int g) {
    return lm_vf_load(at - y * stride + g * LM_LANES) + lm_vf_load(at + y * stride + g * LM_LANES);
}

LM_INLINE void sum_columns(const lm_disc *disc, const float *at, ptrdiff_t stride, float *sums) {
    lm_vf whole[GROUP] = {0};
    for (int x = disc->reach, y = 0; x >= 0; x--) {
        for (; y < disc->whole[x]; y++)
            EACH(g) whole[g] += pair(at, stride, y, g) * (y ? 1 : 0.5f);
        lm_vf column[GROUP];
        EACH(g) column[g] = whole[g];
        for (int k = y; k < disc->end[x]; k++)
            EACH(g) column[g] += pair(at, stride, k, g) * (disc->rim[x][k] * (k ? 1 : 0.5f));
        EACH(g) lm_vf_store(sums + x * SPAN + g * LM_LANES, column[g]);
    }
}

static void blur_row(const lm_disc *disc, lm_disc_input in, size_t length, float *out) {
    /* A last group of results may read past the sums; those lanes are not kept. */
    _Alignas(64) float sums[(LM_DISC_MOST_RADIUS + 1) * SPAN + STEP];
    int margin = disc->reach * in.channels, most = (SPAN - 2 * margin) / STEP * STEP;
    for (size_t start = 0; start < length; start += most) {
        int count = (int)LM_MIN((size_t)most, length - start);
        for (int i = 0; i < count + 2 * margin; i += STEP)
            sum_columns(disc, in.centre + start - margin + i, in.stride, sums + i);
        for (int i = 0; i < count; i += STEP) {
            const float *middle = sums + margin + i;
            lm_vf total[GROUP];
            EACH(g) total[g] = lm_vf_load(middle + g * LM_LANES);
            for (int x = 1; x <= disc->reach; x++)
                EACH(g) total[g] += pair(middle + x * SPAN, in.channels, x, g);
            float results[STEP], *to = count - i >= STEP ? out + start + i : results;
            EACH(g) lm_vf_store(to + g * LM_LANES, total[g] * disc->scale);
            if (to == results)
                memcpy(out + start + i, results, (count - i) * sizeof *out);
        }
    }
}

LM_DEFINE_KERNELS(lm_disc_kernels) = {blur_row};

/* Floats that are not negative sort as their bits do. So bisect on the bits, and in each pass drop
 * the vectors that hold nothing inside the bracket: images are smooth, so most soon go. */
#include "core/percentile.h"
#include "core/vector.h"

static int64_t total(lm_vi counts) {
    int64_t sum = 0;
    LM_EACH_LANE(i) sum += counts[i];
    return sum;
}

static float from_bits(int32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Between the greatest value up to `split` and the least above it. */
static float between(const float *values, size_t count, int32_t split, double share) {
    lm_vf below = lm_vf_all(0), above = lm_vf_all(INFINITY);
    for (size_t i = 0; i < count; i += LM_LANES) {
        lm_vf v = lm_vf_load(values + i);
        lm_vi is_below = (lm_vi)v <= split;
        below = lm_vf_select(is_below, lm_vf_max(v, below), below);
        above = lm_vf_select(is_below, above, lm_vf_min(v, above));
    }
    double low = 0, high = INFINITY;
    LM_EACH_LANE(i) {
        low = fmax(low, below[i]);
        high = fmin(high, above[i]);
    }
    return (float)(share > 0 ? low + (high - low) * share : low);
}

/* The first two splits lie on either side of `guess`, if it is above 0. */
static float bisect(float *values, size_t count, double rank, float guess) {
    int64_t under = (int64_t)rank + 1; /* how many values lie at or below the lower of the two */
    for (; count % LM_LANES; count++)
        values[count] = INFINITY;
    int32_t low = 0, high = 0x7f800000;
    int32_t near = ((lm_vi)lm_vf_all(guess))[0], margin = 1 << 20;
    for (int pass = 0; low < high; pass++) {
        int64_t hint = pass ? (int64_t)near + margin : near - margin;
        bool hinted = pass < 2 && near > 0 && hint >= low && hint < high;
        int32_t split = hinted ? (int32_t)hint : low + (high - low) / 2;
        lm_vi at_most = {0}, dropped = {0};
        size_t kept = 0;
        for (size_t i = 0; i < count; i += LM_LANES) {
            lm_vi v = lm_vi_load(values + i), is_below = v <= split;
            int keep = lm_vi_bits((lm_vu)(v - low) <= (uint32_t)(high - low)) != 0;
            lm_vi_store(values + kept, v);
            kept += keep * LM_LANES;
            at_most -= is_below;
            dropped -= is_below & (keep - 1);
        }
        int64_t found = total(at_most);
        if (found == under)
            return between(values, kept, split, rank - floor(rank));
        if (found > under)
            high = split;
        else
            low = split + 1;
        under -= total(dropped);
        count = kept;
    }
    return from_bits(low);
}

static float ranked(float *values, size_t count, double rank) {
    enum { FEW = 1024 };
    if (count < 8 * (size_t)FEW)
        return bisect(values, count, rank, 0);
    float few[FEW];
    /* An odd step does not stay in one column of an image. */
    for (size_t i = 0, step = (count / FEW - 1) | 1; i < FEW; i++)
        few[i] = values[i * step];
    return bisect(values, count, rank, bisect(few, FEW, rank / (double)count * (FEW - 1), 0));
}

LM_DEFINE_KERNELS(lm_percentile_kernels) = {ranked};

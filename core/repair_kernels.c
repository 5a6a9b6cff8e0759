#include "core/repair.h"
#include "core/vector.h"

enum { BLOCK = 8 * LM_LANES };

static size_t count_sound(const float *values, size_t count) {
    const lm_vu limit = (lm_vu)lm_vf_all(LM_BRIGHTEST);
    size_t i = 0;
    for (; i + BLOCK <= count; i += BLOCK) {
        /* The top bit gathers the signs, and the borrows of what is too large or not a number. */
        lm_vu faults = {0};
#pragma GCC unroll 8
        for (int at = 0; at < BLOCK; at += LM_LANES) {
            lm_vu bits = (lm_vu)lm_vi_load(values + i + at);
            faults |= bits | (limit - bits);
        }
        if (lm_vi_bits((lm_vi)faults < 0))
            break;
    }
    while (i < count && !signbit(values[i]) && values[i] <= LM_BRIGHTEST)
        i++;
    return i;
}

LM_DEFINE_KERNELS(lm_repair_kernels) = {count_sound};

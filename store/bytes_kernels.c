#include "store/bytes.h"

#include "core/vector.h"

LM_INLINE lm_vi rounded(lm_vi value, int dropped) {
    const int32_t infinity = 0x7f800000, unit = 1 << dropped, largest = infinity - unit;
    lm_vi size = value & INT32_MAX;
    lm_vi finite = lm_vi_select(size > largest, lm_vi_all(largest), size);
    lm_vi nearest = (finite + (unit / 2 - 1) + ((finite >> dropped) & 1)) & -unit;
    return lm_vi_select(size > infinity, value, nearest | (value & INT32_MIN));
}

static void round_mantissas(float *values, size_t count, int mantissa_bits) {
    size_t i = 0;
    for (; i + LM_LANES <= count; i += LM_LANES)
        lm_vi_store(values + i, rounded(lm_vi_load(values + i), 23 - mantissa_bits));
    lm_vi rest = {0};
    memcpy(&rest, values + i, (count - i) * sizeof *values);
    rest = rounded(rest, 23 - mantissa_bits);
    memcpy(values + i, &rest, (count - i) * sizeof *values);
}

LM_DEFINE_KERNELS(lm_byte_kernels) = {round_mantissas};

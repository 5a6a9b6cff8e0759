/* The passes over a field's bytes that storing it takes. Each touches exactly the bytes named. */
#ifndef LM_STORE_BYTES_H
#define LM_STORE_BYTES_H

#include <stddef.h>
#include <stdint.h>

#include "core/cpu.h"

typedef struct {
    /* To the nearest float with 1 to 22 mantissa bits, ties to even. What would be infinite becomes
     * the largest such float; NaN stays. */
    void (*round)(float *values, size_t count, int mantissa_bits);
} lm_byte_kernels;
LM_DECLARE_KERNELS(lm_byte_kernels)

#endif

/* The passes over a field's bytes that storing it takes. Each touches exactly the bytes named. */
#ifndef LM_STORE_BYTES_H
#define LM_STORE_BYTES_H

#include <stddef.h>
#include <stdint.h>

#include "core/cpu.h"

/* A flat area, grey or RGB, repeats the byte this far back. */
enum { LM_REPEAT_DISTANCE = 3 };

typedef struct {
    /* To the nearest float with 1 to 22 mantissa bits, ties to even. What would be infinite becomes
     * the largest such float; NaN stays. */
    void (*round)(float *values, size_t count, int mantissa_bits);
    /* HDF5's shuffle of `count` values of `size` bytes: all first bytes, then all second bytes. */
    void (*shuffle)(const uint8_t *values, size_t count, size_t size, uint8_t *planes);
    void (*unshuffle)(const uint8_t *planes, size_t count, size_t size, uint8_t *values);
    /* HDF5's Fletcher32. */
    uint32_t (*checksum)(const uint8_t *bytes, size_t size);
    /* Sets bit i if the four bytes at 4 i come again LM_REPEAT_DISTANCE bytes later. It fills
     * `words` / 64 + 1 groups, whose bits from `words` on are clear. */
    void (*find_repeats)(const uint8_t *bytes, size_t words, uint64_t *groups);
} lm_byte_kernels;
LM_DECLARE_KERNELS(lm_byte_kernels)

#endif

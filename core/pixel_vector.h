/* A picture's grain and its packed bytes, for kernels. */
#ifndef LM_CORE_PIXEL_VECTOR_H
#define LM_CORE_PIXEL_VECTOR_H

#include "core/vector.h"

/* Nearly normal, of deviation 1: the sum of the four bytes of a hash. */
LM_INLINE lm_vf lm_vf_bell(lm_vu counter) {
    counter = (counter ^ counter >> 16) * 0x21f0aaadu;
    counter = (counter ^ counter >> 15) * 0x735a2d97u;
    counter ^= counter >> 15;
    lm_vu pairs = (counter & 0x00ff00ff) + (counter >> 8 & 0x00ff00ff);
    return (lm_vi_float((lm_vi)((pairs & 0xffff) + (pairs >> 16))) - 510) * (1 / 147.8f);
}

/* Drops every fourth byte of `count` pixels. Both arrays must have slack. */
LM_INLINE void lm_store_rgb(const void *pixels, int count, uint8_t *rgb) {
    typedef uint8_t bytes __attribute__((vector_size(16)));
    for (int i = 0; i < count; i += 4) {
        bytes four;
        memcpy(&four, (const int32_t *)pixels + i, sizeof four);
        four =
            __builtin_shufflevector(four, four, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 3, 3, 3, 3);
        memcpy(rgb + 3 * i, &four, sizeof four);
    }
}

#endif

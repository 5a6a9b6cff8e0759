/* Photon and read noise, for kernels. */
#ifndef LM_CORE_NOISE_VECTOR_H
#define LM_CORE_NOISE_VECTOR_H

#include "core/vector.h"

/* Nearly normal, of deviation 1: the sum of the four bytes of a hash. */
LM_INLINE lm_vf lm_vf_bell(lm_vu counter) {
    counter = (counter ^ counter >> 16) * 0x21f0aaadu;
    counter = (counter ^ counter >> 15) * 0x735a2d97u;
    counter ^= counter >> 15;
    lm_vu pairs = (counter & 0x00ff00ff) + (counter >> 8 & 0x00ff00ff);
    return (lm_vi_float((lm_vi)((pairs & 0xffff) + (pairs >> 16))) - 510) * (1 / 147.8f);
}

#endif

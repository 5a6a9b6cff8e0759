#include "core/random.h"

/* A Feistel network shuffles the next power of four, and is repeated until it lands in range.
 * Many indices go through each round together, so that none waits for its own multiplications. */
static void shuffle(lm_random key, int64_t length, int64_t *indices, int64_t count) {
    enum { ROUNDS = 8, BLOCK = 256 };
    int half = 2;
    while ((uint64_t)length > UINT64_C(1) << 2 * half)
        half++;
    const uint64_t mask = (UINT64_C(1) << half) - 1;
    int64_t places[BLOCK], next = 0;
    uint64_t values[BLOCK];
    for (int waiting = 0; waiting || next < count;) {
        for (; waiting < BLOCK && next < count; waiting++, next++)
            places[waiting] = next, values[waiting] = indices[next];
        for (uint64_t round = 0; round < ROUNDS; round++)
#pragma omp simd
            for (int i = 0; i < waiting; i++) {
                lm_random stream = {key.key, (values[i] & mask) * ROUNDS + round};
                values[i] = (values[i] & mask) << half |
                            (values[i] >> half ^ (lm_random_bits(&stream) & mask));
            }
        int beyond = 0;
        for (int i = 0; i < waiting; i++) {
            indices[places[i]] = (int64_t)values[i];
            places[beyond] = places[i], values[beyond] = values[i];
            beyond += values[i] >= (uint64_t)length;
        }
        waiting = beyond;
    }
}

LM_DEFINE_KERNELS(lm_random_kernels) = {shuffle};

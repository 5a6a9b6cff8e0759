#include "core/random.h"

#include <string.h>
#include <xxhash.h>

#include "core/geometry.h"

lm_random lm_random_start(uint64_t seed, lm_hash source, uint64_t ordinal) {
    uint64_t parts[] = {seed, source.high, source.low, ordinal};
    return (lm_random){XXH3_64bits(parts, sizeof parts), 0};
}

lm_random lm_random_for(lm_random parent, const char *purpose) {
    return (lm_random){XXH3_64bits_withSeed(purpose, strlen(purpose), parent.key), 0};
}

lm_random lm_random_at(lm_random parent, uint64_t index) {
    return (lm_random){XXH3_64bits_withSeed(&index, sizeof index, parent.key), 0};
}

double lm_random_normal(lm_random *random) {
    double radius = sqrt(-2 * log(1 - lm_random_unit(random)));
    return radius * cos(2 * LM_PI * lm_random_unit(random));
}

double lm_distribution_draw(const lm_distribution *d, lm_random random) {
    switch (d->kind) {
    case LM_UNIFORM:
        return lm_random_uniform(&random, d->values[0], d->values[1]);
    case LM_CHOICE:
        return d->values[lm_random_below(&random, d->count)];
    case LM_NORMAL:
        for (int attempt = 0; attempt < 1000; attempt++) {
            double value = d->values[0] + d->values[1] * lm_random_normal(&random);
            if (value >= d->low && value <= d->high)
                return value;
        }
        /* A bell this much wider than its bounds is flat between them. */
        return lm_random_uniform(&random, d->low, d->high);
    default:
        return d->values[0];
    }
}

/* A Feistel network shuffles the next power of four, and is repeated until it lands in range.
 * Many indices go through each round together, so that none waits for its own multiplications. */
void lm_random_shuffle(lm_random key, int64_t length, int64_t *indices, int64_t count) {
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

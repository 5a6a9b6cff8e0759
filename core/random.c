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

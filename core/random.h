/* Counter-based random numbers. A stream is a pure function of its key, so what one purpose draws
 * never moves what another gets. */
#ifndef LM_CORE_RANDOM_H
#define LM_CORE_RANDOM_H

#include <stdint.h>

#include "core/cpu.h"
#include "core/hash.h"

typedef struct {
    uint64_t key, counter;
} lm_random;

/* The stream of one sample: `ordinal` counts the samples of the source with this hash. */
lm_random lm_random_start(uint64_t seed, lm_hash source, uint64_t ordinal);
/* An independent stream for a named purpose, whatever has been drawn from `parent`. */
lm_random lm_random_for(lm_random parent, const char *purpose);
/* The same for one of many numbered things. */
lm_random lm_random_at(lm_random parent, uint64_t index);

/* SplitMix64 of the key and the counter. */
static inline uint64_t lm_random_bits(lm_random *random) {
    uint64_t z = random->key + ++random->counter * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}
/* In [0, 1). */
static inline double lm_random_unit(lm_random *random) {
    return (double)(lm_random_bits(random) >> 11) * 0x1p-53;
}
static inline double lm_random_uniform(lm_random *random, double low, double high) {
    return low + (high - low) * lm_random_unit(random);
}
/* In [0, count). */
static inline int lm_random_below(lm_random *random, int count) {
    return (int)(lm_random_unit(random) * count);
}
double lm_random_normal(lm_random *random);

typedef struct {
    /* Replaces each index by what a shuffle of 0 to `length` - 1 has there. It needs no table. */
    void (*shuffle)(lm_random key, int64_t length, int64_t *indices, int64_t count);
} lm_random_kernels;
LM_DECLARE_KERNELS(lm_random_kernels)

static inline int64_t lm_random_shuffled(lm_random key, int64_t length, int64_t index) {
    lm_random_kernels_get()->shuffle(key, length, &index, 1);
    return index;
}

enum { LM_MAX_CHOICES = 32 };

/* A number that a config leaves to chance. */
typedef struct {
    enum { LM_UNSET, LM_FIXED, LM_UNIFORM, LM_NORMAL, LM_CHOICE } kind;
    int count;
    double values[LM_MAX_CHOICES]; /* the value; low, high; mean, deviation; or the choices */
    double low, high;              /* every draw lies within these */
} lm_distribution;

static inline lm_distribution lm_distribution_fixed(double value) {
    return (lm_distribution){LM_FIXED, 1, {value}, value, value};
}

/* A normal draw is repeated until it falls within the bounds. */
double lm_distribution_draw(const lm_distribution *distribution, lm_random random);

#endif

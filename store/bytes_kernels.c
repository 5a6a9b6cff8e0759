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

LM_INLINE void transpose_as(const uint8_t *restrict from, size_t count, size_t size, bool to_planes,
                            uint8_t *restrict to) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (size_t byte = 0; byte < size; byte++) {
            size_t in_values = i * size + byte, in_planes = byte * count + i;
            to[to_planes ? in_planes : in_values] = from[to_planes ? in_values : in_planes];
        }
    }
}

/* The compiler vectorises the loop only where it knows the size. */
LM_INLINE void transpose(const uint8_t *from, size_t count, size_t size, bool to_planes,
                         uint8_t *to) {
    if (size == 4)
        transpose_as(from, count, 4, to_planes, to);
    else if (size == 2)
        transpose_as(from, count, 2, to_planes, to);
    else
        transpose_as(from, count, size, to_planes, to);
}

static void shuffle(const uint8_t *values, size_t count, size_t size, uint8_t *planes) {
    transpose(values, count, size, true, planes);
}

static void unshuffle(const uint8_t *planes, size_t count, size_t size, uint8_t *values) {
    transpose(planes, count, size, false, values);
}

/* The sum of little-endian 16-bit words, and the sum of that sum after each word. */
typedef struct {
    uint64_t plain, running;
} fletcher;

/* Modulo 65535, in the form that end-around carries leave: 0 only if every word was 0. */
LM_INLINE uint64_t folded(uint64_t sum) {
    return sum ? (sum - 1) % 65535 + 1 : 0;
}

/* More vectors than this could overflow a lane. */
enum { FLETCHER_BATCH = 255 };

LM_INLINE fletcher add_vectors(fletcher sums, const uint8_t *bytes, size_t vectors) {
    lm_vu plain = {0}, running = {0}, second = {0};
    for (size_t i = 0; i < vectors; i++) {
        lm_vu pair = (lm_vu)lm_vi_load(bytes + i * sizeof pair);
        second += pair >> 16;
        plain += (pair & 0xffff) + (pair >> 16);
        running += plain;
    }
    /* `running` counts each word as if it were its vector's first. */
    sums.running += sums.plain * vectors * 2 * LM_LANES;
    LM_EACH_LANE(lane) {
        sums.plain += plain[lane];
        sums.running +=
            2 * ((uint64_t)running[lane] * LM_LANES - (uint64_t)plain[lane] * lane) - second[lane];
    }
    return (fletcher){folded(sums.plain), folded(sums.running)};
}

static uint32_t checksum(const uint8_t *bytes, size_t size) {
    fletcher sums = {0};
    size_t at = 0;
    while (size - at >= sizeof(lm_vu)) {
        size_t vectors = LM_MIN((size - at) / sizeof(lm_vu), FLETCHER_BATCH);
        sums = add_vectors(sums, bytes + at, vectors);
        at += vectors * sizeof(lm_vu);
    }
    for (; at < size; at += 2) {
        sums.plain += bytes[at] | (at + 1 < size ? bytes[at + 1] << 8 : 0);
        sums.running += sums.plain;
    }
    /* HDF5's words are big-endian, and modulo 65535 swapping bytes is multiplying by 256. */
    return (uint32_t)(folded(sums.running * 256) << 16 | folded(sums.plain * 256));
}

static void find_repeats(const uint8_t *bytes, size_t words, uint64_t *groups) {
    for (; words >= 64; words -= 64) {
        uint64_t bits = 0;
#pragma GCC unroll 16
        for (int i = 0; i < 64; i += LM_LANES, bytes += sizeof(lm_vi))
            bits |=
                (uint64_t)lm_vi_bits(lm_vi_load(bytes) == lm_vi_load(bytes + LM_REPEAT_DISTANCE))
                << i;
        *groups++ = bits;
    }
    uint64_t rest = 0;
    for (size_t i = 0; i < words; i++, bytes += 4)
        rest |= (uint64_t)(memcmp(bytes, bytes + LM_REPEAT_DISTANCE, 4) == 0) << i;
    *groups = rest;
}

LM_DEFINE_KERNELS(lm_byte_kernels) = {round_mantissas, shuffle, unshuffle, checksum, find_repeats};

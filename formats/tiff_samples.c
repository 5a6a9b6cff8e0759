#include "formats/tiff_samples.h"

#include <math.h>
#include <string.h>
#include <tiff.h>

bool lm_tiff_sample_is_known(lm_tiff_sample type) {
    if (type.format == SAMPLEFORMAT_IEEEFP)
        return type.bits == 16 || type.bits == 24 || type.bits == 32 || type.bits == 64;
    return type.format <= SAMPLEFORMAT_VOID && type.bits >= 1 &&
           (type.bits <= 32 || type.bits == 64);
}

/* Whole bytes are in this processor's order. Other depths are packed from the high bit down. */
static inline uint64_t word_at(const uint8_t *row, size_t index, int bits) {
    const bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    uint64_t word;
    memcpy(&word, row + index * bits / 8, sizeof word);
    if (bits % 8 == 0 && little)
        return word & UINT64_MAX >> (64 - bits);
    return (little ? __builtin_bswap64(word) : word) << index * bits % 8 >> (64 - bits);
}

/* Half floats have 5 bits of exponent, and 24-bit floats 7. */
static inline float real_of(uint64_t word, int bits) {
    union {
        uint64_t bits;
        double value;
    } wide = {word};
    union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)word};
    if (bits >= 32)
        return bits == 64 ? (float)wide.value : single.value;
    int fraction_bits = bits == 16 ? 10 : 16;
    uint32_t magnitude = single.bits & ((1U << (bits - 1)) - 1);
    uint32_t infinity = ((1U << (bits - 1)) - 1) >> fraction_bits << fraction_bits;
    single.bits = magnitude << (23 - fraction_bits);
    float value = single.value * (bits == 16 ? 0x1p112f : 0x1p64f);
    if (magnitude >= infinity)
        value = magnitude == infinity ? INFINITY : NAN;
    return word >> (bits - 1) ? -value : value;
}

void lm_tiff_samples_read(lm_tiff_sample type, const uint8_t *row, size_t first, size_t step,
                          size_t count, float *to, size_t to_step) {
    const int bits = type.bits;
    const bool has_sign = type.format == SAMPLEFORMAT_INT && bits > 1;
    const double range = ldexp(1, bits), unit = 1 / ((has_sign ? range / 2 : range) - 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t word = word_at(row, first + i * step, bits);
        if (type.format == SAMPLEFORMAT_IEEEFP)
            to[i * to_step] = real_of(word, bits);
        else
            to[i * to_step] =
                (float)(((double)word - (has_sign && word >> (bits - 1) ? range : 0)) * unit);
    }
}

#include "tests/unit/check.h"

#include <float.h>
#include <zstd.h>

#include "core/geometry.h"
#include "store/bytes.h"
#include "store/chunk.h"

/* From malloc, with no slack, so that a sanitizer sees any overrun. */
static uint8_t *exactly(size_t size) {
    uint8_t *bytes = malloc(LM_MAX(size, 1));
    CHECK(bytes, "out of memory");
    return bytes;
}

/* Stretches of flat grey, flat colour, few values and noise, each up to `longest` bytes. */
static uint8_t *patchwork(size_t size, int longest, lm_random *random) {
    uint8_t *bytes = exactly(size);
    for (size_t i = 0; i < size;) {
        size_t end = i + 1 + lm_random_below(random, longest);
        int kind = lm_random_below(random, 4);
        for (uint64_t flat = lm_random_bits(random); i < end && i < size; i++) {
            uint64_t noise = lm_random_bits(random);
            bytes[i] = (uint64_t[]){flat, flat >> i % 3 * 8, noise % 7, noise}[kind];
        }
    }
    return bytes;
}

TEST(rounding_is_to_nearest_with_ties_to_even) {
    lm_random random = seeded(1);
    EACH_KERNEL_SET
    for (int count = 1; count < 120; count++) {
        int bits = 1 + count % 22;
        float given[120], *values = (float *)exactly(count * sizeof *values);
        for (int i = 0; i < count; i++) {
            int exponent = lm_random_below(&random, 200) - 110, digits = i % 2 ? 24 : bits + 2;
            float whole = (float)lm_random_below(&random, 1 << digits);
            values[i] = given[i] = ldexpf(i % 3 ? whole : -whole, exponent);
        }
        lm_byte_kernels_get()->round(values, count, bits);
        for (int i = 0; i < count; i++) {
            int exponent;
            double fraction = frexpf(given[i], &exponent);
            CHECK_NEAR(values[i], ldexp(nearbyint(ldexp(fraction, bits + 1)), exponent - bits - 1),
                       0);
        }
        free(values);
    }
}

TEST(rounding_never_gives_infinity) {
    EACH_KERNEL_SET {
        float values[] = {FLT_MAX, -FLT_MAX, INFINITY, NAN}, largest = 0x1.ffcp127f;
        lm_byte_kernels_get()->round(values, 4, 10);
        assert_true(values[0] == largest && values[1] == -largest && values[2] == largest);
        assert_true(isnan(values[3]));
    }
}

TEST(shuffling_gathers_each_byte_of_the_values_and_undoes) {
    lm_random random = seeded(2);
    EACH_KERNEL_SET
    for (size_t count = 0; count < 200; count++)
        for (size_t size = 2; size <= 8; size *= 2) {
            LM_AUTO_FREE uint8_t *values = patchwork(count * size, 4, &random);
            LM_AUTO_FREE uint8_t *planes = exactly(count * size), *back = exactly(count * size);
            lm_byte_kernels_get()->shuffle(values, count, size, planes);
            for (size_t i = 0; i < count * size; i++)
                assert_int_equal(planes[i % size * count + i / size], values[i]);
            lm_byte_kernels_get()->unshuffle(planes, count, size, back);
            assert_memory_equal(back, values, count * size);
        }
}

static uint32_t plain_fletcher(const uint8_t *bytes, size_t size) {
    uint32_t low = 0, high = 0;
    for (size_t i = 0; i < size; i += 2) {
        low += bytes[i] << 8 | (i + 1 < size ? bytes[i + 1] : 0);
        low = (low & 0xffff) + (low >> 16);
        high += low;
        high = (high & 0xffff) + (high >> 16);
    }
    return high << 16 | low;
}

TEST(the_checksum_matches_plain_code_even_at_its_extremes) {
    lm_random random = seeded(3);
    EACH_KERNEL_SET
    for (size_t size = 0; size < 300000; size += 1 + size / 16) {
        LM_AUTO_FREE uint8_t *bytes = patchwork(size, 50, &random);
        assert_int_equal(lm_byte_kernels_get()->checksum(bytes, size), plain_fletcher(bytes, size));
        for (int fill = 0; fill <= 255; fill += 255) {
            memset(bytes, fill, size);
            assert_int_equal(lm_byte_kernels_get()->checksum(bytes, size),
                             plain_fletcher(bytes, size));
        }
    }
}

/* Gives the chunk's size. */
static size_t check_round_trip(lm_codec *codec, lm_chunk_form form, const uint8_t *values) {
    LM_AUTO_FREE uint8_t *chunk = exactly(lm_chunk_bound(form)), *back = exactly(form.bytes);
    size_t size;
    CHECK_OK(lm_chunk_encode(codec, form, values, chunk, &size, &err));
    CHECK_OK(lm_chunk_decode(codec, form, chunk, size, back, &err));
    assert_memory_equal(back, values, form.bytes);
    if (form.compression == LM_ZSTD) {
        assert_int_equal(ZSTD_getFrameContentSize(chunk, size), form.bytes);
        assert_int_equal(ZSTD_findFrameCompressedSize(chunk, size), size - LM_CHECKSUM_BYTES);
    }
    return size;
}

TEST(chunks_of_any_size_and_content_come_back) {
    lm_random random = seeded(4);
    LM_AUTO(lm_codec) codec = {0};
    EACH_KERNEL_SET
    for (int trial = 0; trial < 400; trial++) {
        size_t size = 1 << lm_random_below(&random, 4);
        size_t count = trial < 20 ? 32760 + trial : (int)exp2(lm_random_uniform(&random, 0, 16.5));
        int longest = 1 << lm_random_below(&random, 18);
        LM_AUTO_FREE uint8_t *values = patchwork(count * size, longest, &random);
        lm_compression compression = trial % 8 < 3 ? trial % 8 : LM_ZSTD;
        check_round_trip(&codec, lm_chunk_form_of(count * size, size, compression), values);
    }
}

TEST(zstd_comes_near_the_entropy_and_adds_little_to_noise) {
    enum { SIZE = 200000 };
    lm_random random = seeded(5);
    LM_AUTO(lm_codec) codec = {0};
    LM_AUTO_FREE uint8_t *values = exactly(SIZE);
    for (int bits = 0; bits <= 8; bits += 4) {
        for (int i = 0; i < SIZE; i++)
            values[i] = lm_random_below(&random, 1 << bits);
        size_t size = check_round_trip(&codec, lm_chunk_form_of(SIZE, 1, LM_ZSTD), values);
        CHECK_NEAR(size, SIZE / 8.0 * bits, 400);
    }
}

TEST(every_flipped_bit_is_noticed) {
    lm_random random = seeded(6);
    LM_AUTO(lm_codec) codec = {0};
    LM_AUTO_FREE uint8_t *values = patchwork(600, 100, &random);
    for (lm_compression compression = 0; compression <= LM_UNCOMPRESSED; compression++) {
        lm_chunk_form form = lm_chunk_form_of(600, 4, compression);
        uint8_t chunk[1000];
        size_t size;
        CHECK_OK(lm_chunk_encode(&codec, form, values, chunk, &size, &err));
        for (size_t bit = 0; bit < 8 * size; bit++) {
            chunk[bit / 8] ^= 1 << bit % 8;
            CHECK_FAILS(lm_chunk_decode(&codec, form, chunk, size, values, &err), LM_BAD_DATA,
                        "checksum");
            chunk[bit / 8] ^= 1 << bit % 8;
        }
        form.bytes -= 4;
        CHECK_FAILS(lm_chunk_decode(&codec, form, chunk, size, values, &err), LM_BAD_DATA,
                    "unpack");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_is_to_nearest_with_ties_to_even),
        cmocka_unit_test(rounding_never_gives_infinity),
        cmocka_unit_test(shuffling_gathers_each_byte_of_the_values_and_undoes),
        cmocka_unit_test(the_checksum_matches_plain_code_even_at_its_extremes),
        cmocka_unit_test(chunks_of_any_size_and_content_come_back),
        cmocka_unit_test(zstd_comes_near_the_entropy_and_adds_little_to_noise),
        cmocka_unit_test(every_flipped_bit_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

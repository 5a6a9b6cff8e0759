#include "core/vector.h"
#include "gen/paired/crop.h"

static void mix(const float *const rows[3], const float weights[3], int count, uint8_t *out) {
    const float *first = rows[0], *second = rows[1], *third = rows[2];
    float a = weights[0], b = weights[1], c = weights[2];
    for (int i = 0; i < count; i += LM_LANES) {
        lm_vf sum = lm_vf_load(first + i) * a + 0.5f + lm_vf_load(second + i) * b +
                    lm_vf_load(third + i) * c;
        lm_vi_store_bytes(out + i, lm_vf_int(lm_vf_clamp(sum, 0, 255)));
    }
}

static void interleave(const uint8_t *planes, const uint8_t *alpha, size_t area, uint8_t *pixels) {
    const uint8_t *green = planes + area, *blue = green + area, *cover = alpha ? alpha : planes;
    uint8_t all = alpha ? 0 : 255;
#pragma omp simd
    for (size_t i = 0; i < area; i++) {
        uint8_t kept = cover[i] ? 255 : all;
        pixels[3 * i] = planes[i] & kept;
        pixels[3 * i + 1] = green[i] & kept;
        pixels[3 * i + 2] = blue[i] & kept;
    }
}

static void differ(const uint8_t *planes, const uint8_t *plate, const int gains[3], size_t area,
                   uint8_t *difference) {
    memset(difference, 0, area);
    for (int c = 0; c < 3; c++, planes += area, plate += area) {
        uint16_t gain = (uint16_t)gains[c];
#pragma omp simd
        for (size_t i = 0; i < area; i++) {
            uint16_t lit = (uint16_t)(plate[i] * gain + 64) >> 7;
            uint8_t expected = LM_MIN(lit, 255), seen = planes[i], most = difference[i];
            uint8_t apart = LM_MAX(seen, expected) - LM_MIN(seen, expected);
            difference[i] = LM_MAX(most, apart);
        }
    }
}

/* The least of three is the complement of the most of their complements. */
LM_INLINE void extreme(const uint8_t *a, const uint8_t *b, const uint8_t *c, int count,
                       uint8_t flip, uint8_t *out) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        uint8_t x = a[i] ^ flip, y = b[i] ^ flip, z = c[i] ^ flip, pair = LM_MAX(x, y);
        out[i] = LM_MAX(pair, z) ^ flip;
    }
}

static void spread(uint8_t *values, lm_size size, bool most, uint8_t *work) {
    int width = size.width, area = width * size.height, last = area - width;
    uint8_t flip = most ? 0 : 255;
    extreme(values, values + 1, values + 2, area - 2, flip, work + 1);
    for (int left = 0, right = width - 1; left < area; left += width, right += width) {
        extreme(values + left, values + left, values + left + 1, 1, flip, work + left);
        extreme(values + right, values + right, values + right - 1, 1, flip, work + right);
    }
    extreme(work, work, work + width, width, flip, values);
    extreme(work, work + width, work + 2 * width, last - width, flip, values + width);
    extreme(work + last, work + last, work + last - width, width, flip, values + last);
}

LM_DEFINE_KERNELS(lm_crop_codes_kernels) = {mix, interleave, differ, spread};

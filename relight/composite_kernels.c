#include "core/colour.h"
#include "core/pixel_vector.h"
#include "relight/composite.h"

/* Light below this counts as this much, which stands for the sensor's read noise. */
#define DARK 0.002f

/* A row goes by in blocks of this many vectors. Short loops, one after another, keep the processor
 * fuller than one long chain of steps would. */
enum { BLOCK = 16 };

typedef struct {
    int start, count;
    lm_vf alpha[BLOCK], share[BLOCK]; /* `share` is 1 / alpha, or 0 */
    lm_vf mixed[BLOCK];
    lm_vi image[BLOCK], foreground[BLOCK], behind[BLOCK];
} block;

/* Channels arrive in order, and the first one clears the others. */
LM_INLINE void put_channel(lm_vi *pixels, int c, lm_vi codes) {
    *pixels = c ? *pixels | codes << 8 * c : codes;
}

LM_INLINE lm_vf plane_at(float *const *planes, int c, const block *b, int i) {
    return lm_vf_load(planes[c] + b->start + i * LM_LANES);
}

LM_INLINE void take_alpha(const lm_composite_row *row, block *b) {
    typedef uint16_t narrow __attribute__((vector_size(2 * LM_LANES)));
    for (int i = 0; i < b->count; i++) {
        lm_vf alpha = lm_vf_clamp(plane_at(row->subject, 3, b, i), 0, 1);
        lm_vi code = lm_vf_int(alpha * 65535 + 0.5f);
        narrow codes = __builtin_convertvector(code, narrow);
        memcpy(row->alpha + b->start + i * LM_LANES, &codes, sizeof codes);
        b->alpha[i] = lm_vi_float(code) * (1.f / 65535);
        b->share[i] = (lm_vf)((lm_vi)(1 / alpha) & (code > 0));
    }
}

LM_INLINE void mix_channel(const lm_composite_row *row, int c, block *b) {
    for (int i = 0; i < b->count; i++) {
        lm_vf front = plane_at(row->subject, c, b, i) * b->share[i] * row->gain;
        lm_vf back = plane_at(row->background, c, b, i) * row->gain, alpha = b->alpha[i];
        b->mixed[i] = front * alpha + back * (1 - alpha);
        put_channel(&b->foreground[i], c,
                    lm_vi_bits(alpha > 0) ? lm_vf_code(front, LM_SRGB) : (lm_vi){0});
        if (row->behind)
            put_channel(&b->behind[i], c, lm_vf_code(back, LM_SRGB));
        if (row->radiance)
            LM_EACH_LANE(k) row->radiance[3 * (b->start + i * LM_LANES + k) + c] = b->mixed[i][k];
        if (row->blend_encoded)
            b->mixed[i] = lm_vf_decode(lm_vf_encode(front, LM_SRGB) * alpha +
                                           lm_vf_encode(back, LM_SRGB) * (1 - alpha),
                                       LM_SRGB);
    }
}

LM_INLINE void sense_channel(const lm_composite_row *row, int c, block *b) {
    float noise = row->noise;
    lm_vu counter = (lm_vu)(3 * (b->start + lm_vi_lanes()) + c) + row->noise_key;
    for (int i = 0; i < b->count && noise > 0; i++, counter += 3 * LM_LANES)
        b->mixed[i] +=
            lm_vf_bell(counter) * noise * lm_vf_sqrt(lm_vf_max(b->mixed[i], lm_vf_all(DARK)));
    for (int i = 0; i < b->count; i++)
        put_channel(&b->image[i], c, lm_vf_code(b->mixed[i], LM_SRGB));
}

LM_INLINE void keep_channel(const lm_composite_row *row, int c, const block *b) {
    float *light = row->light + 3 * b->start + c;
    for (int i = 0; i < b->count; i++)
        LM_EACH_LANE(k) light[3 * (i * LM_LANES + k)] = b->mixed[i][k];
}

LM_INLINE void store_rgb(const lm_vi *pixels, const block *b, uint8_t *row) {
    lm_store_rgb(pixels, b->count * LM_LANES, row + 3 * b->start);
}

static void composite(const lm_composite_row *given) {
    /* A copy, so that stores of bytes do not make the compiler read it again. */
    const lm_composite_row row = *given;
    block b;
    for (b.start = 0; b.start < row.width; b.start += BLOCK * LM_LANES) {
        b.count = LM_MIN(BLOCK, (row.width - b.start + LM_LANES - 1) / LM_LANES);
        take_alpha(&row, &b);
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            mix_channel(&row, c, &b);
            if (row.light)
                keep_channel(&row, c, &b);
            else
                sense_channel(&row, c, &b);
        }
        if (!row.light)
            store_rgb(b.image, &b, row.image);
        store_rgb(b.foreground, &b, row.foreground);
        if (row.behind)
            store_rgb(b.behind, &b, row.behind);
    }
}

LM_DEFINE_KERNELS(lm_composite_kernels) = {composite};

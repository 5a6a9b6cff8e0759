/* Compiler vector types and their arithmetic, for *_kernels.c files. One source serves every kernel
 * set; only LM_LANES and a few primitives differ. Loads and stores need no alignment. */
#ifndef LM_CORE_VECTOR_H
#define LM_CORE_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/geometry.h"

/* LM_X86(name) is this set's intrinsic, as _mm256_name. */
#if defined(__AVX512F__)
#define LM_LANES 16
#define LM_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define LM_LANES 8
#define LM_X86(name) _mm256_##name
#elif defined(__x86_64__)
#define LM_LANES 4
#define LM_X86(name) _mm_##name
#else
#define LM_LANES 4
#endif
#ifdef LM_X86
#include <immintrin.h>
#endif

#define LM_INLINE static inline __attribute__((always_inline))
#define LM_EACH_LANE(i) _Pragma("GCC unroll 16") for (int(i) = 0; (i) < LM_LANES; (i)++)

typedef float lm_vf __attribute__((vector_size(4 * LM_LANES)));
/* Also a condition: all bits set where true. */
typedef int32_t lm_vi __attribute__((vector_size(4 * LM_LANES)));
typedef uint32_t lm_vu __attribute__((vector_size(4 * LM_LANES)));
/* One pixel. */
typedef float lm_v4 __attribute__((vector_size(16)));
typedef int32_t lm_v4i __attribute__((vector_size(16)));

LM_INLINE lm_vf lm_vf_load(const float *from) {
    lm_vf v;
    memcpy(&v, from, sizeof v);
    return v;
}
LM_INLINE void lm_vf_store(float *to, lm_vf v) {
    memcpy(to, &v, sizeof v);
}
LM_INLINE lm_vi lm_vi_load(const void *from) {
    lm_vi v;
    memcpy(&v, from, sizeof v);
    return v;
}
LM_INLINE void lm_vi_store(void *to, lm_vi v) {
    memcpy(to, &v, sizeof v);
}
LM_INLINE lm_v4 lm_v4_load(const float *from) {
    lm_v4 v;
    memcpy(&v, from, sizeof v);
    return v;
}
LM_INLINE void lm_v4_store(float *to, lm_v4 v) {
    memcpy(to, &v, sizeof v);
}
LM_INLINE lm_vf lm_vf_all(float x) {
    return x - (lm_vf){0};
}
LM_INLINE lm_vi lm_vi_all(int32_t x) {
    return x - (lm_vi){0};
}
/* 0, 1, 2, ... */
LM_INLINE lm_vi lm_vi_lanes(void) {
    static const int32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return lm_vi_load(lanes);
}
LM_INLINE lm_vf lm_vi_float(lm_vi v) {
    return __builtin_convertvector(v, lm_vf);
}
/* Towards zero. */
LM_INLINE lm_vi lm_vf_int(lm_vf v) {
    return __builtin_convertvector(v, lm_vi);
}
LM_INLINE lm_vi lm_vi_select(lm_vi condition, lm_vi yes, lm_vi no) {
    return (condition & yes) | (~condition & no);
}
LM_INLINE lm_vf lm_vf_select(lm_vi condition, lm_vf yes, lm_vf no) {
#if LM_LANES == 8
    return _mm256_blendv_ps(no, yes, (lm_vf)condition);
#else
    return (lm_vf)lm_vi_select(condition, (lm_vi)yes, (lm_vi)no);
#endif
}
LM_INLINE lm_vf lm_vf_abs(lm_vf v) {
    return (lm_vf)((lm_vi)v & INT32_MAX);
}

LM_INLINE float lm_vf_sum(lm_vf v) {
    lm_v4 quarters[LM_LANES / 4], sum = {0};
    memcpy(quarters, &v, sizeof v);
#pragma GCC unroll 4
    for (int i = 0; i < LM_LANES / 4; i++)
        sum += quarters[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* Lane i is value at[i] of `a` and `b` laid end to end, counted round and round. */
LM_INLINE lm_vf lm_vf_pick(lm_vf a, lm_vf b, lm_vi at) {
#ifdef __clang__
    lm_vf picked = {0};
    LM_EACH_LANE(i) picked[i] = (at[i] & LM_LANES ? b : a)[at[i] & (LM_LANES - 1)];
    return picked;
#else
    return __builtin_shuffle(a, b, at);
#endif
}

/* Channel `c` of LM_LANES interleaved RGB pixels. Three shares no factor with LM_LANES, so each of
 * its values lies in another lane of the three vectors. */
LM_INLINE lm_vf lm_vf_channel(const float *rgb, int c) {
    lm_vi lanes = lm_vi_lanes();
    lm_vf late = lm_vf_select((lanes + LM_LANES) % 3 == c, lm_vf_load(rgb + LM_LANES),
                              lm_vf_load(rgb + 2 * LM_LANES));
    lm_vf all = lm_vf_select(lanes % 3 == c, lm_vf_load(rgb), late);
    return lm_vf_pick(all, all, (lanes * 3 + c) % LM_LANES);
}

/* Where either is NaN, min and max give `b`. */
#ifdef LM_X86
LM_INLINE lm_vf lm_vf_min(lm_vf a, lm_vf b) {
    return LM_X86(min_ps)(a, b);
}
LM_INLINE lm_vf lm_vf_max(lm_vf a, lm_vf b) {
    return LM_X86(max_ps)(a, b);
}
LM_INLINE lm_vf lm_vf_sqrt(lm_vf v) {
    return LM_X86(sqrt_ps)(v);
}
#else
LM_INLINE lm_vf lm_vf_min(lm_vf a, lm_vf b) {
    return lm_vf_select(a < b, a, b);
}
LM_INLINE lm_vf lm_vf_max(lm_vf a, lm_vf b) {
    return lm_vf_select(a > b, a, b);
}
LM_INLINE lm_vf lm_vf_sqrt(lm_vf v) {
    LM_EACH_LANE(i) v[i] = sqrtf(v[i]);
    return v;
}
#endif

LM_INLINE lm_v4 lm_v4_min(lm_v4 a, lm_v4 b) {
#ifdef LM_X86
    return _mm_min_ps(a, b);
#else
    return lm_vf_min(a, b);
#endif
}
LM_INLINE lm_v4 lm_v4_max(lm_v4 a, lm_v4 b) {
#ifdef LM_X86
    return _mm_max_ps(a, b);
#else
    return lm_vf_max(a, b);
#endif
}

/* NaN becomes `low`. */
LM_INLINE lm_vf lm_vf_clamp(lm_vf v, float low, float high) {
    return lm_vf_min(lm_vf_max(v, lm_vf_all(low)), lm_vf_all(high));
}

/* Bit i is set where lane i of the condition holds. */
LM_INLINE unsigned lm_vi_bits(lm_vi condition) {
#if LM_LANES == 16
    return _mm512_movepi32_mask((__m512i)condition);
#elif defined(LM_X86)
    return (unsigned)LM_X86(movemask_ps)((lm_vf)condition);
#else
    unsigned bits = 0;
    LM_EACH_LANE(i) bits |= (unsigned)condition[i] >> 31 << i;
    return bits;
#endif
}

/* Widens LM_LANES bytes. */
LM_INLINE lm_vi lm_vi_load_bytes(const uint8_t *from) {
#if LM_LANES == 16
    return (lm_vi)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
#elif LM_LANES == 8
    return (lm_vi)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
#else
    return (lm_vi){from[0], from[1], from[2], from[3]};
#endif
}

/* Narrows lanes that hold 0 to 255. */
LM_INLINE void lm_vi_store_bytes(uint8_t *to, lm_vi v) {
#if LM_LANES == 8
    __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)v),
                                    _mm256_extracti128_si256((__m256i)v, 1));
    _mm_storel_epi64((void *)to, _mm_packus_epi16(words, words));
#elif LM_LANES == 4 && defined(LM_X86)
    __m128i words = _mm_packs_epi32((__m128i)v, (__m128i)v);
    _mm_storeu_si32(to, _mm_packus_epi16(words, words));
#else
    typedef uint8_t narrow __attribute__((vector_size(LM_LANES)));
    narrow bytes = __builtin_convertvector(v, narrow);
    memcpy(to, &bytes, sizeof bytes);
#endif
}

/* The angle from +x towards +y, in turns: -1/2 to 1/2, within 1e-7. */
LM_INLINE lm_vf lm_vf_turns(lm_vf y, lm_vf x) {
    const float turn = (float)(0.5 / LM_PI);
    lm_vf ay = lm_vf_abs(y), ax = lm_vf_abs(x);
    lm_vf r = lm_vf_min(ax, ay) / lm_vf_max(lm_vf_max(ax, ay), lm_vf_all(1e-30f)), t = r * r;
    lm_vf p = t * (6.811762358e-03f * turn) - 3.360412123e-02f * turn;
    p = p * t + 7.962354998e-02f * turn;
    p = p * t - 1.323333488e-01f * turn;
    p = p * t + 1.980781351e-01f * turn;
    p = p * t - 3.331736781e-01f * turn;
    p = (p * t + 9.999961115e-01f * turn) * r;
    p = lm_vf_select(ay > ax, 0.25f - p, p);
    p = lm_vf_select(x < 0, 0.5f - p, p);
    return (lm_vf)((lm_vi)p | ((lm_vi)y & INT32_MIN));
}

/* Of an angle of -1/2 to 1/2 turns; within 3e-7. */
LM_INLINE lm_vf lm_vf_sine(lm_vf turns) {
    lm_vf half = (lm_vf)((lm_vi)lm_vf_all(0.5f) | ((lm_vi)turns & INT32_MIN));
    lm_vf x = lm_vf_select(lm_vf_abs(turns) > 0.25f, half - turns, turns) * (float)(2 * LM_PI);
    lm_vf t = x * x, p = t * (-1.f / 39916800) + 1.f / 362880;
    p = p * t - 1.f / 5040;
    p = p * t + 1.f / 120;
    p = p * t - 1.f / 6;
    return p * t * x + x;
}
LM_INLINE lm_vf lm_vf_cosine(lm_vf turns) {
    return lm_vf_sine(0.25f - lm_vf_abs(turns));
}

/* Of a positive, normal number; within 3e-6. */
LM_INLINE lm_vf lm_vf_log2(lm_vf v) {
    const int32_t root_half = 0x3f3504f3;
    lm_vi offset = (lm_vi)v - root_half;
    lm_vf t = (lm_vf)((offset & 0x7fffff) + root_half) - 1;
    lm_vf p = t * -2.065911187e-01f + 3.221546396e-01f;
    p = p * t - 3.674900709e-01f;
    p = p * t + 4.793480338e-01f;
    p = p * t - 7.211318548e-01f;
    p = p * t + 1.442713481f;
    return p * t + lm_vi_float(offset >> 23);
}

/* Of -125 to 127; within 5e-6 of the result. */
LM_INLINE lm_vf lm_vf_exp2(lm_vf v) {
    /* Adding this leaves the nearest integer in the low bits. */
    const float rounder = 0x1.8p23f;
    lm_vf shifted = v + rounder, t = v - (shifted - rounder);
    lm_vf p = t * 9.681904994e-03f + 5.591969157e-02f;
    p = p * t + 2.402202107e-01f;
    p = p * t + 6.931215284e-01f;
    return (lm_vf)((lm_vu)(p * t + 1) + ((lm_vu)shifted << 23));
}

/* Clips linear light to 0..1 and encodes it: as sRGB if `gamma` is 0, else with that power. */
LM_INLINE lm_vf lm_vf_encode(lm_vf linear, float gamma) {
    lm_vf v = lm_vf_clamp(linear, 1e-30f, 1);
    if (gamma != 0)
        return lm_vf_exp2(lm_vf_max(lm_vf_log2(v) * (1 / gamma), lm_vf_all(-125)));
    /* A fit in the root, within 0.02 of an 8-bit code; paired so that its steps can overlap. */
    lm_vf odd = (v * 6.516940420e+00f + 1.623679229e+00f) +
                v * v * (v * 1.837891068e+00f + 1.280835644e+01f);
    lm_vf even = (v * -2.423332898e+00f - 4.377449654e-02f) +
                 v * v * (v * -7.534378645e+00f - 1.178530862e+01f);
    lm_vf p = odd * lm_vf_sqrt(v) + even;
    return lm_vf_select(v <= 0.0031308f, v * 12.92f, p);
}

/* Its inverse, on 0..1. */
LM_INLINE lm_vf lm_vf_decode(lm_vf v, float gamma) {
    if (gamma != 0) {
        lm_vf power = lm_vf_log2(lm_vf_max(v, lm_vf_all(1e-30f))) * gamma;
        return lm_vf_select(v > 0, lm_vf_exp2(lm_vf_max(power, lm_vf_all(-125))), v);
    }
    /* A fit, within 0.02 of an 8-bit code. */
    lm_vf square = v * v, p = v * 8.556781252e-02f - 3.032702150e-01f;
    p = p * square + (v * 6.637017433e-01f + 5.206041635e-01f);
    p = p * square + (v * 3.257565882e-02f + 9.239898165e-04f);
    return lm_vf_select(v <= 0.04045f, v * (1 / 12.92f), p);
}

/* The nearest 8-bit code. */
LM_INLINE lm_vi lm_vf_code(lm_vf linear, float gamma) {
    return lm_vf_int(lm_vf_encode(linear, gamma) * 255 + 0.5f);
}

/* A direction in each lane. */
typedef struct {
    lm_vf x, y, z;
} lm_vf3;

typedef struct {
    float m[9];
} lm_mat3f;

LM_INLINE lm_mat3f lm_mat3_single(const lm_mat3 *r) {
    lm_mat3f single;
    lm_mat3_store(*r, single.m);
    return single;
}
LM_INLINE lm_vf3 lm_vf3_turn(lm_mat3f r, lm_vf3 v) {
    return (lm_vf3){v.x * r.m[0] + v.y * r.m[1] + v.z * r.m[2],
                    v.x * r.m[3] + v.y * r.m[4] + v.z * r.m[5],
                    v.x * r.m[6] + v.y * r.m[7] + v.z * r.m[8]};
}
LM_INLINE lm_vf lm_vf3_dot(lm_vf3 a, lm_vf3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Between the four RGB pixels at `top_left`, whose next row is `stride` floats on. The fourth lane
 * is spare, and comes from the pixels that follow. */
LM_INLINE lm_v4 lm_v4_bilinear(const float *top_left, int stride, float across, float down) {
    lm_v4 left = lm_v4_load(top_left), right = lm_v4_load(top_left + 3);
    left += (lm_v4_load(top_left + stride) - left) * down;
    right += (lm_v4_load(top_left + stride + 3) - right) * down;
    return left + (right - left) * across;
}

#endif

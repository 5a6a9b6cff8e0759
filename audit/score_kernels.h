/* The inner loops of the scores. Arrays come from lm_alloc: loops end with a whole vector. */
#ifndef LM_AUDIT_SCORE_KERNELS_H
#define LM_AUDIT_SCORE_KERNELS_H

#include "audit/score_figures.h"
#include "core/cpu.h"

/* Beyond this, sums of squares would not be finite. */
#define LM_SCORE_BRIGHTEST 1e15f

/* Radiance times `scale`, then encoded. */
typedef struct {
    lm_score_encoding encoding;
    float scale, decades;
} lm_score_curve;

typedef struct {
    int offset;
    float weight;
} lm_score_tap;
enum { LM_SCORE_GATHERED = 96 };

/* Weighted sums over a sphere's pixels, whose predicted and true colours are p and t. */
typedef struct {
    double weight, pp, pt, squares;
    double residue;    /* of |sp - t|^2, with the best s for these pixels alone */
    double lit, turns; /* of the pixels whose truth is not black, and their RGB angles */
} lm_sphere_sums;

typedef struct {
    /* Reads exactly `count` values, makes the negative ones 0, and gives their sum; or NaN if one
     * is not within LM_SCORE_BRIGHTEST of 0. */
    double (*rectify)(const float *values, int count, float *out);
    /* Adds `weight` x values to exactly `count` sums. */
    void (*accumulate)(const float *values, int count, float weight, float *sums);
    void (*encode)(const float *values, size_t count, lm_score_curve curve, float *out);
    /* Multiplies exactly `count` values. Gives the highest result, or 0 if that is higher. */
    float (*highest)(float *values, int count, float scale);
    /* out[i] is the sum of weight x in[offset + i], for LM_SCORE_GATHERED values. */
    void (*gather)(const float *in, const lm_score_tap *taps, int count, float *out);
    /* Of a row of `count` RGB pixels, each with its weight. */
    lm_sphere_sums (*compare)(const float *p, const float *t, const float *weights, int count);
} lm_score_kernels;
LM_DECLARE_KERNELS(lm_score_kernels)

#endif

/* Batches of rays, and the tests that are quicker done here than by a call to Embree. */
#ifndef LM_RELIGHT_TRACE_RAYS_H
#define LM_RELIGHT_TRACE_RAYS_H

#include "relight/trace/model.h"
#include "relight/trace/points.h"

/* Rays, and what each has met. They start with a `reach` of infinity. */
typedef struct {
    lm_batch3 origin, direction;              /* a direction is a unit vector */
    float reach[LM_BATCH];                    /* how far the nearest hit lies */
    lm_batch2 within;                         /* where on its triangle or piece of strand */
    uint32_t part[LM_BATCH], piece[LM_BATCH]; /* the surface or hair; its triangle or segment */
    bool coherent;                            /* they run side by side, as a camera's do */
} lm_rays;

/* Lanes are given and returned as one bit each. */
typedef struct {
    /* Those that enter the box before `reach`, which may be NULL. */
    unsigned (*cross)(const lm_rays *rays, const float *reach, const lm_box *box);
    /* Tries every triangle, and replaces the hits of the `asked` lanes that meet a nearer one. */
    unsigned (*meet)(lm_rays *rays, const lm_model *model, unsigned asked);
} lm_rays_kernels;
LM_DECLARE_KERNELS(lm_rays_kernels)

#endif

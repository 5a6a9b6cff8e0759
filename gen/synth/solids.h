/* Upright boxes and balls, few enough to test every one against a ray, a vector at a time. */
#ifndef LM_GEN_SYNTH_SOLIDS_H
#define LM_GEN_SYNTH_SOLIDS_H

#include "core/cpu.h"
#include "core/geometry.h"

/* A multiple of every vector's length. */
enum { LM_MAX_SOLIDS = 256 };

/* A box is numbered by its place, and a ball by its place plus LM_MAX_SOLIDS. */
typedef struct {
    int boxes, balls;
    float low[3][LM_MAX_SOLIDS], high[3][LM_MAX_SOLIDS];
    float centre[3][LM_MAX_SOLIDS], radius[LM_MAX_SOLIDS];
} lm_solids;

typedef struct {
    lm_vec3 origin, direction; /* a unit vector */
    double length;
} lm_segment;

typedef struct {
    /* The first solid on the segment, which is cut short there; or -1. */
    int (*hit)(const lm_solids *, lm_segment *);
    /* 0 if the segment is blocked, else about the tangent of the angle by which it clears all. */
    float (*clearance)(const lm_solids *, const lm_segment *);
    /* To the nearest solid; 0 inside one. */
    float (*distance)(const lm_solids *, lm_vec3);
} lm_solids_kernels;
LM_DECLARE_KERNELS(lm_solids_kernels)

#endif

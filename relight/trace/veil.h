/* Hair as light meets it: a cloud of varying density. Shadows through it are smooth, and part of
 * what a strand stops goes on forwards in that strand's colour, as in Zinke's dual scattering. */
#ifndef LM_RELIGHT_TRACE_VEIL_H
#define LM_RELIGHT_TRACE_VEIL_H

#include "relight/trace/model.h"
#include "relight/trace/points.h"

enum { LM_VEIL_SIDE = 64, LM_VEIL_NODES = LM_VEIL_SIDE * LM_VEIL_SIDE * LM_VEIL_SIDE };

/* In nodes: light is followed from this far off a point, lest its own strand shade it. */
#define LM_VEIL_CLEARANCE 0.7f

typedef struct {
    float origin[3], scale[3]; /* a position is at node (position - origin) x scale */
    /* Cross-section per volume; NULL without hair. In copy k, axis k runs slowest, then k + 1. */
    float *density[3];
    float extinction[3]; /* for lm_incident */
} lm_veil;

lm_status lm_veil_create(const lm_model *model, lm_veil *veil, lm_error *err) LM_CHECKED;
void lm_veil_free(lm_veil *veil);
/* The optical depth from a point to a distant light. */
float lm_veil_depth(const lm_veil *veil, lm_vec3 position, lm_vec3 direction);
/* The way in which the hair thins out. At most a unit vector; short where that is unclear. */
lm_vec3 lm_veil_outward(const lm_veil *veil, lm_vec3 position);

/* The optical depth at every node, towards one distant light. */
typedef struct {
    float *depths; /* the caller's: LM_VEIL_NODES values from lm_alloc */
    int axis;      /* the one that runs slowest */
    float step[3]; /* towards the light, in nodes; 1 or -1 along `axis` */
} lm_veil_shadow;

typedef struct {
    void (*cast)(const lm_veil *veil, lm_vec3 direction, lm_veil_shadow *shadow);
    /* What lm_veil_depth would give, nearly, for a batch of positions. */
    void (*look_up)(const lm_veil *veil, const lm_veil_shadow *shadow, const lm_batch3 positions,
                    float depths[LM_BATCH]);
} lm_veil_kernels;
LM_DECLARE_KERNELS(lm_veil_kernels)

#endif

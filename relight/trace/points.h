/* Points where rays met a model, and the light that they send back along those rays. */
#ifndef LM_RELIGHT_TRACE_POINTS_H
#define LM_RELIGHT_TRACE_POINTS_H

#include <stdbool.h>

#include "core/cpu.h"
#include "core/geometry.h"

/* The sine of the angle by which light wraps past the terminator at a softness of 1. */
#define LM_WRAP 0.3f

/* A grazing ray is bent up to this sine off a smooth surface, or facets would show along the
 * terminator. */
#define LM_LIFT 0.12f

typedef struct {
    lm_vec3 position;
    lm_vec3 view;   /* back along the ray */
    lm_vec3 normal; /* on the viewer's side; of a strand, its direction from root to tip */
    lm_vec3 smooth; /* the normal before any normal map; zero on a strand */
    float colour[3];
    float specular, roughness, softness;
    bool strand;
} lm_point;

enum { LM_BATCH = 16 };

/* Runs over the lanes whose bits are set. */
#define LM_EACH_BIT(i, bits)                                                                       \
    for (unsigned i##_left = (bits), (i); i##_left && ((i) = __builtin_ctz(i##_left), 1);          \
         i##_left &= i##_left - 1)

/* Vectors or colours, by component. */
typedef float lm_batch2[2][LM_BATCH], lm_batch3[3][LM_BATCH];

/* Points as kernels want them. Zeroed ones are black. */
typedef struct {
    lm_batch3 position, view, normal, smooth, diffuse;
    float specular[LM_BATCH], alpha_squared[LM_BATCH], wrap[LM_BATCH], strand[LM_BATCH];
    float sheen[LM_BATCH]; /* what the specular lobe reflects in all, towards the viewer */
} lm_points;

static inline void lm_batch3_set(lm_batch3 batch, int lane, lm_vec3 v) {
    batch[0][lane] = (float)v.x;
    batch[1][lane] = (float)v.y;
    batch[2][lane] = (float)v.z;
}
static inline lm_vec3 lm_batch3_get(const lm_batch3 batch, int lane) {
    return (lm_vec3){batch[0][lane], batch[1][lane], batch[2][lane]};
}
void lm_points_set(lm_points *points, int lane, const lm_point *point);
/* Gives a lane its lobe, whose share it takes from `diffuse`. The lane has its normal and view. */
void lm_points_varnish(lm_points *points, int lane, float specular, float roughness);
/* A point that was set, without its roughness. */
lm_point lm_points_get(const lm_points *points, int lane);

/* The light that falls on a batch, from one direction a point. */
typedef struct {
    lm_batch3 direction;   /* towards the light */
    float depth[LM_BATCH]; /* the optical depth of the hair in the way */
    float extinction[3];   /* how much of that depth each channel feels */
    float radius;          /* the light's angular radius, which widens highlights */
} lm_incident;

typedef struct {
    void (*shade)(const lm_points *, const lm_incident *, lm_batch3);
    unsigned (*facing)(const lm_points *, const lm_batch3);
    /* From two numbers in [0, 1) a point, a direction drawn roughly as that point scatters. */
    void (*draw)(const lm_points *, const lm_batch2 drawn, lm_batch3 directions);
    /* The density of that choice, per solid angle. */
    void (*density)(const lm_points *, const lm_batch3 directions, float densities[LM_BATCH]);
} lm_points_kernels;
LM_DECLARE_KERNELS(lm_points_kernels)

/* Pi x the scattering function x the cosine: 1 for a white diffuse surface that faces the light. */
static inline void lm_points_shade(const lm_points *points, const lm_incident *light,
                                   lm_batch3 out) {
    lm_points_kernels_get()->shade(points, light, out);
}

/* A bit for each point that light from its direction can reach, if nothing is in the way. */
static inline unsigned lm_points_facing(const lm_points *points, const lm_batch3 directions) {
    return lm_points_kernels_get()->facing(points, directions);
}

/* Two unit vectors that make a right-handed frame with the unit vector `axis`. */
void lm_frame_around(lm_vec3 axis, lm_vec3 *first, lm_vec3 *second);
/* From two numbers in [0, 1), a direction drawn by its cosine with `normal`. */
lm_vec3 lm_draw_cosine(lm_vec3 normal, const double drawn[2]);

#endif

/* A panorama as a distant light. Each texel is an even patch. Directions are drawn mostly from what
 * is not dim beside the mean, since a surface's own choices find the rest (Karlik and others' MIS
 * compensation); but any can be drawn. */
#ifndef LM_RELIGHT_TRACE_ENVIRONMENT_H
#define LM_RELIGHT_TRACE_ENVIRONMENT_H

#include "core/colour.h"
#include "core/image.h"
#include "relight/trace/points.h"

typedef struct {
    const lm_image *map; /* borrowed; RGB lat-long, finite and not negative */
    lm_mat3 to_map, from_map;
    /* Running sums of chances, from 0 to 1: along each row, and down the rows. */
    float *columns, *rows;
    float mean;  /* luminance; 1 for a black map */
    float total; /* importance x solid angle */
} lm_environment;

/* `to_map` takes the scene's frame to the map's. Free the result even if this fails. */
lm_status lm_environment_create(const lm_image *map, lm_mat3 to_map, lm_environment *environment,
                                lm_error *err) LM_CHECKED;
void lm_environment_free(lm_environment *environment);

/* A texel's importance is its luminance over the mean, less the first; and at least the second. */
#define LM_DIM_SKY 0.7f
#define LM_LEAST_IMPORTANCE 1e-4f

/* The light from one direction a lane, in the scene's frame. */
typedef struct {
    lm_batch3 direction, radiance;
    float density[LM_BATCH]; /* with which it is drawn, per solid angle */
    int32_t texel[LM_BATCH]; /* the index of its red value */
} lm_arrivals;

typedef struct {
    /* Finds the directions' texels, and starts to fetch them from memory. */
    void (*locate)(const lm_environment *environment, lm_arrivals *arrivals);
    /* Fills in the rest from those. */
    void (*read)(const lm_environment *environment, lm_arrivals *arrivals);
    /* From two numbers in [0, 1) a lane. */
    void (*draw)(const lm_environment *environment, const lm_batch2 drawn, lm_arrivals *arrivals);
} lm_environment_kernels;
LM_DECLARE_KERNELS(lm_environment_kernels)

#endif

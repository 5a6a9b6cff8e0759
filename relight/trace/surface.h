/* What a model is like where a ray met it. Both fill a point that has its position and view. */
#ifndef LM_RELIGHT_TRACE_SURFACE_H
#define LM_RELIGHT_TRACE_SURFACE_H

#include "relight/trace/model.h"
#include "relight/trace/points.h"

/* `u` and `v` weigh the triangle's second and third corners. */
void lm_surface_describe(const lm_surface *surface, uint32_t triangle, float u, float v,
                         lm_point *point);
/* `segment` counts the spline pieces of all strands, and `along` runs from 0 to 1 in one. */
void lm_strand_describe(const lm_hair *hair, uint32_t segment, float along, lm_point *point);

#endif

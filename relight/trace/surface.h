/* What a model is like where a ray met it. A point to describe has its view already. */
#ifndef LM_RELIGHT_TRACE_SURFACE_H
#define LM_RELIGHT_TRACE_SURFACE_H

#include "relight/trace/model.h"
#include "relight/trace/points.h"

/* `u` and `v` weigh the triangle's second and third corners. */
void lm_surface_describe(const lm_surface *surface, uint32_t triangle, float u, float v,
                         lm_point *point);
/* The part of that which needs no view, into one lane: position, colour as `diffuse`, and normals
 * of any length on either side. `flat` is the triangle's own. */
void lm_surface_read(const lm_surface *surface, uint32_t triangle, float u, float v,
                     lm_points *points, lm_batch3 flat, int lane);
/* `segment` counts the spline pieces of all strands, and `along` runs from 0 to 1 in one. The point
 * has its position too, and is otherwise zeroed. */
void lm_strand_describe(const lm_hair *hair, uint32_t segment, float along, lm_point *point);

#endif

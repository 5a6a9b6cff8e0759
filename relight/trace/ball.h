/* Spheres and ellipsoids, as surfaces of a model. */
#ifndef LM_RELIGHT_TRACE_BALL_H
#define LM_RELIGHT_TRACE_BALL_H

#include "core/geometry.h"
#include "relight/trace/model.h"

/* `rows` of facets run from pole to pole. The model must have room for another surface. */
lm_status lm_model_add_ball(lm_model *model, lm_vec3 centre, lm_vec3 radii, uint32_t rows,
                            lm_material material, lm_error *err) LM_CHECKED;

#endif

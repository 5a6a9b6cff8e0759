/* Parallelograms, as surfaces of a model. */
#ifndef LM_RELIGHT_TRACE_CARD_H
#define LM_RELIGHT_TRACE_CARD_H

#include "core/geometry.h"
#include "relight/trace/model.h"

/* Its corners are `centre` plus or minus `a` and `b`. The model must have room for another surface.
 */
lm_status lm_model_add_card(lm_model *model, lm_vec3 centre, lm_vec3 a, lm_vec3 b,
                            lm_material material, lm_error *err) LM_CHECKED;

#endif

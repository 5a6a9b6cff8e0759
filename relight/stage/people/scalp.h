/* Where hair grows, in the skull's frame. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_SCALP_H
#define LM_RELIGHT_STAGE_PEOPLE_SCALP_H

#include "relight/stage/people/person.h"
#include "relight/stage/people/skull.h"

/* How far a point of the head lies inside the hairline; negative outside. */
double lm_scalp_depth(const lm_person *person, lm_vec3 point);
/* Spreads `count` roots over the model's triangles, in random order. */
lm_status lm_scalp_roots(const lm_person *person, const lm_skull *skull, const lm_model *model,
                         int count, lm_vec3 *roots, lm_error *err) LM_CHECKED;
/* Colours the scalp as the hair, which stands in for the strands that are left out. `skin` is the
 * colour that it has now. */
lm_status lm_scalp_darken(const lm_person *person, const lm_skull *skull, lm_vec3 skin,
                          lm_model *model, lm_error *err) LM_CHECKED;

#endif

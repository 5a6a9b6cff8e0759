/* The parts of a procedural bust. Each adds surfaces or hair to a model, in metres. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_PARTS_H
#define LM_RELIGHT_STAGE_PEOPLE_PARTS_H

#include "relight/stage/people/face.h"

lm_status lm_add_skin(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;
/* The skin has them already. `coarseness` multiplies the mesh's step. */
lm_status lm_add_ears(const lm_face *face, double coarseness, lm_model *model,
                      lm_error *err) LM_CHECKED;
lm_status lm_add_eyes(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;
lm_status lm_add_shirt(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;
lm_status lm_add_brows_and_lashes(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;

/* On whatever head the model has by now, whose albedo is `skin`. */
lm_status lm_add_hair(const lm_person *person, lm_vec3 skin, lm_model *model,
                      lm_error *err) LM_CHECKED;

/* The albedo at a point of the sculpt, and how much the point is lip, beard or brow. */
lm_vec3 lm_skin_paint(const lm_face *face, lm_vec3 point);
double lm_skin_lip(const lm_face *face, lm_vec3 point);
double lm_skin_beard(lm_vec3 point);
double lm_skin_brow(const lm_face *face, lm_vec3 point);
/* `point` is from the eyeball's centre. */
lm_vec3 lm_eye_paint(lm_random random, lm_vec3 iris, lm_vec3 point);

#endif

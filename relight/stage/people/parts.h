/* The parts of a procedural bust. Each adds surfaces or hair to a model, in metres. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_PARTS_H
#define LM_RELIGHT_STAGE_PEOPLE_PARTS_H

#include "relight/stage/people/face.h"

lm_status lm_add_skin(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;
lm_status lm_add_eyes(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;
lm_status lm_add_shirt(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;
lm_status lm_add_brows_and_lashes(const lm_face *face, lm_model *model, lm_error *err) LM_CHECKED;

#endif

/* Built-in solids. Each is closed, stands on y = 0 about the Y axis, and has a longest side of 1.
 */
#ifndef LM_RELIGHT_SCENE_SHAPES_H
#define LM_RELIGHT_SCENE_SHAPES_H

#include "relight/trace/model.h"

#define LM_SOLID_NAMES "sphere|cube|cylinder|cone|torus|capsule|bowl|vase|table|steps"

/* The names in turn, and NULL past the last. */
const char *lm_solid_name(int index);
/* -1 if no solid has this name. */
int lm_solid_find(const char *name);
/* As one more surface of a model that has room for it. Free the model even if this fails. */
lm_status lm_model_add_solid(lm_model *model, int index, lm_material material,
                             lm_error *err) LM_CHECKED;

#endif

/* The paired recipe: a head-worn camera's frames beside a frontal one's, with the face's pose. */
#ifndef LM_GEN_RECIPES_PAIRED_H
#define LM_GEN_RECIPES_PAIRED_H

#include "gen/recipe.h"

extern const lm_recipe lm_paired_recipe;

#endif

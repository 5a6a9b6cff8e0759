/* The photos recipe: accepted photographs and their estimated mattes, in the portrait recipe's
 * fields. */
#ifndef LM_GEN_RECIPES_PHOTOS_H
#define LM_GEN_RECIPES_PHOTOS_H

#include "gen/recipe.h"

extern const lm_recipe lm_photos_recipe;

#endif

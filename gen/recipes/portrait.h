/* The portrait recipe: a light-stage subject, relit by a panorama and laid over the view behind it.
 */
#ifndef LM_GEN_RECIPES_PORTRAIT_H
#define LM_GEN_RECIPES_PORTRAIT_H

#include "gen/recipe.h"

extern const lm_recipe lm_portrait_recipe;

#endif

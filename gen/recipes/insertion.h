/* The insertion recipe: a view of a panorama with and without an object that stands on its ground.
 */
#ifndef LM_GEN_RECIPES_INSERTION_H
#define LM_GEN_RECIPES_INSERTION_H

#include "gen/recipe.h"

extern const lm_recipe lm_insertion_recipe;

#endif

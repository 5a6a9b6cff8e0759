#include "gen/recipe.h"

const lm_recipe *const lm_recipes[] = {NULL};

#include "gen/recipes/lighting.h"

const lm_recipe *const lm_recipes[] = {&lm_lighting_recipe, NULL};

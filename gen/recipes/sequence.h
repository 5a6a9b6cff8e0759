/* The sequence recipe: a hand-held phone over time. A sample is one step, and a run one sequence.
 */
#ifndef LM_GEN_RECIPES_SEQUENCE_H
#define LM_GEN_RECIPES_SEQUENCE_H

#include "gen/recipe.h"

extern const lm_recipe lm_sequence_recipe;

#endif

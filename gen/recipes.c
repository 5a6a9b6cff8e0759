#include "gen/recipes/insertion.h"
#include "gen/recipes/lighting.h"
#include "gen/recipes/paired.h"
#include "gen/recipes/photos.h"
#include "gen/recipes/portrait.h"
#include "gen/recipes/sequence.h"

const lm_recipe *const lm_recipes[] = {
    &lm_lighting_recipe, &lm_selfie_recipe,    &lm_portrait_recipe, &lm_photos_recipe,
    &lm_sequence_recipe, &lm_insertion_recipe, &lm_paired_recipe,   NULL};

/* What a photograph shows of its camera and its shadows, and a render does not: these make an
 * effect match it. Pixels that the effect leaves alone stay so. */
#ifndef LM_RELIGHT_SCENE_INSERT_MATCH_H
#define LM_RELIGHT_SCENE_INSERT_MATCH_H

#include "relight/scene/footing.h"
#include "relight/scene/insert_effect.h"

/* Gives the object `strength` times the noise of the photograph's flattest parts. */
void lm_effect_add_grain(lm_effect *effect, const lm_image *photo, double strength);
/* The stops of red over blue that the footing's plane gains for each stop of real shade: under 0
 * beneath a blue sky. */
double lm_shadow_warmth(const lm_setting *setting, const lm_footing *footing);
/* Raises the factors in its shadow to a power, and gives them that warmth. */
void lm_effect_grade_shadow(lm_effect *effect, double power, double warmth);

#endif

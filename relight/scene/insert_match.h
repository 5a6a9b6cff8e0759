/* What a photograph shows of its camera and its shadows, and a render does not: these make an
 * effect match it. Pixels that the effect leaves alone stay so. */
#ifndef LM_RELIGHT_SCENE_INSERT_MATCH_H
#define LM_RELIGHT_SCENE_INSERT_MATCH_H

#include "relight/scene/footing.h"
#include "relight/scene/insert_effect.h"

/* Gives the object `strength` times the noise of the photograph's flattest parts. */
void lm_effect_add_grain(lm_effect *effect, const lm_image *photo, double strength);
/* Gives its shadow the hue that the footing's plane takes on where it is in real shade: blue under
 * a sky, or richer where a camera has washed out what is lit. */
void lm_effect_tint_shadow(lm_effect *effect, const lm_setting *setting, const lm_footing *footing);

#endif

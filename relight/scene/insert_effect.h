/* An object's effect on a photograph: where it has one, and its layers there, without noise. */
#ifndef LM_RELIGHT_SCENE_INSERT_EFFECT_H
#define LM_RELIGHT_SCENE_INSERT_EFFECT_H

#include "relight/scene/setting.h"
#include "relight/trace/differential.h"

/* Columns `left` to `right` - 1, and so with the rows. */
typedef struct {
    int left, top, right, bottom;
} lm_window;

/* The pixels that a model can cover. */
lm_window lm_effect_outline(const lm_model *model, const lm_camera *camera);

/* Start it zeroed, and free it even if rendering fails. */
typedef struct {
    lm_image object; /* RGBA: light times alpha, and alpha */
    lm_image shade;  /* RGB: the factor on what is behind it; exactly 1 where there is no effect */
    int64_t traced;  /* pixels */
    int samples;
} lm_effect;

/* `tracing` has the setting as its surroundings, no `wanted`, and 0 samples to have them chosen.
 * `blur` is the standard deviation, in pixels, that softens the object as the lens would have. */
lm_status lm_effect_render(const lm_setting *setting, lm_tracing tracing, double blur,
                           lm_effect *effect, lm_error *err) LM_CHECKED;
void lm_effect_free(lm_effect *effect);
/* Changes a linear RGB picture, only where there is an effect. */
void lm_effect_apply(const lm_effect *effect, lm_image *picture);

#endif

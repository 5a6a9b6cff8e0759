/* Where an object stands in a setting: a plane through what one pixel sees. */
#ifndef LM_RELIGHT_SCENE_FOOTING_H
#define LM_RELIGHT_SCENE_FOOTING_H

#include "relight/scene/setting.h"

typedef struct {
    lm_vec3 point, normal;
    double tolerance; /* metres off the plane that are put down to the depth's errors */
} lm_footing;

static inline double lm_footing_height(const lm_footing *footing, lm_vec3 point) {
    return lm_vec3_dot(lm_vec3_sub(point, footing->point), footing->normal);
}

/* A pixel of the setting with level, free room around it for a disc of `radius` metres, or if that
 * is 0 for an object of the default size. */
void lm_footing_choose(const lm_setting *setting, double radius, double *x, double *y);
/* The size that an object gets unless it is told: it spans a fifth of the picture's long side. */
double lm_footing_default_size(const lm_setting *setting, double x, double y);

/* The plane that most of the surface within `radius` metres of (x, y) lies in. */
lm_footing lm_footing_find(const lm_setting *setting, double x, double y, double radius);
/* Takes +Y to `up`, and -Z to the way that the camera looks along the ground. */
lm_mat3 lm_level_frame(lm_vec3 up);

/* Presses the depth around the footing onto its plane, so that an object neither floats nor sinks.
 */
void lm_footing_flatten(const lm_footing *footing, double radius, lm_setting *setting);
/* Adds the plane where nearer things hide it, lest light come up through it. */
lm_status lm_footing_add_hidden(const lm_footing *footing, double radius, const lm_setting *setting,
                                lm_model *model, lm_error *err) LM_CHECKED;

#endif

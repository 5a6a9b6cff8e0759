/* New light for a fitted face, in its camera's frame. */
#ifndef LM_RELIGHT_FACE_LIGHT_H
#define LM_RELIGHT_FACE_LIGHT_H

#include "relight/face/fit.h"

/* A lamp for each cell of the sphere, at the centre of that cell's light, so that a sun keeps its
 * place. `map` is an RGB lat-long map, finite and not negative. */
lm_status lm_face_light_of_map(const lm_image *map, lm_face_light *light, lm_error *err) LM_CHECKED;
/* Adds one lamp, or an even sky of this radiance. False if there is no room. */
bool lm_face_light_add(lm_face_light *light, lm_vec3 direction, const double weight[3]) LM_CHECKED;
bool lm_face_light_add_sky(lm_face_light *light, double radiance) LM_CHECKED;
/* The same light as a camera meets it that has turned right and tilted up by these radians. */
void lm_face_light_turn(lm_face_light *light, double yaw, double pitch);

#endif

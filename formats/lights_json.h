/* Lights as JSON: the one form in which fitted and known lights are written. */
#ifndef LM_FORMATS_LIGHTS_JSON_H
#define LM_FORMATS_LIGHTS_JSON_H

#include "core/harmonics.h"
#include "core/lights.h"
#include "formats/json.h"

/* A new array of {direction, flux, radius, yaw_degrees, pitch_degrees, radius_degrees}, or NULL.
 * `radius` is in radians. */
json_t *lm_lights_json(const lm_lights *lights);
/* A new {flux, ambient, lights, sh}, or NULL. */
json_t *lm_lighting_json(const double flux[3], const lm_lights *lights,
                         const lm_harmonics *harmonics);
/* Reads such an array, or such an object's; only direction, flux and radius count. */
lm_status lm_lights_read(const char *path, lm_lights *lights, lm_error *err) LM_CHECKED;
/* Refuses a light that could not be drawn, and makes its direction a unit vector. */
lm_status lm_light_accept(lm_light *light, lm_error *err) LM_CHECKED;

#endif

/* Lights as JSON: the one form in which fitted and known lights are written. */
#ifndef LM_FORMATS_LIGHTS_JSON_H
#define LM_FORMATS_LIGHTS_JSON_H

#include "core/lights.h"
#include "formats/json.h"

/* A new array of {direction, flux, radius, yaw_degrees, pitch_degrees, radius_degrees}, or NULL.
 * `radius` is in radians. */
json_t *lm_lights_json(const lm_lights *lights);

#endif

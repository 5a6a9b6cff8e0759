/* A lat-long map described as an even ambient radiance plus a few round lights. Together they hold
 * the map's flux, and shade a diffuse surface nearly as the map does. */
#ifndef LM_CORE_LIGHTS_H
#define LM_CORE_LIGHTS_H

#include "core/geometry.h"
#include "core/image.h"

enum { LM_MAX_LIGHTS = 16 };

typedef struct {
    lm_vec3 direction; /* a unit vector towards the light */
    double flux[3];    /* radiance x solid angle */
    double radius;     /* radians */
} lm_light;

typedef struct {
    double ambient[3];
    int count;
    lm_light items[LM_MAX_LIGHTS]; /* strongest first */
} lm_lights;

/* Fits up to `most` lights to an RGB lat-long map of any size, with no negative or infinite value.
 */
lm_status lm_lights_fit(const lm_image *map, int most, lm_lights *out, lm_error *err) LM_CHECKED;

#endif

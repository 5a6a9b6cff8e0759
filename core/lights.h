/* A lat-long map described as an even ambient radiance plus a few round lights. Together they hold
 * the map's flux, and shade a diffuse surface nearly as the map does. */
#ifndef LM_CORE_LIGHTS_H
#define LM_CORE_LIGHTS_H

#include "core/colour.h"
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

/* The pose of a camera that looks at the light. */
static inline double lm_light_yaw(const lm_light *light) {
    return atan2(light->direction.x, -light->direction.z);
}
static inline double lm_light_pitch(const lm_light *light) {
    return atan2(light->direction.y, hypot(light->direction.x, light->direction.z));
}

/* What "strongest" is measured by. */
static inline double lm_lights_luminance(const double rgb[3]) {
    return LM_LUMA_RED * rgb[0] + LM_LUMA_GREEN * rgb[1] + LM_LUMA_BLUE * rgb[2];
}

/* Puts `light` in its place by strength, and keeps the `most` strongest. */
static inline void lm_lights_insert(lm_lights *lights, lm_light light, int most) {
    double strength = lm_lights_luminance(light.flux);
    int at = lights->count;
    for (; at > 0 && lm_lights_luminance(lights->items[at - 1].flux) < strength; at--)
        if (at < most)
            lights->items[at] = lights->items[at - 1];
    if (at < most)
        lights->items[at] = light;
    lights->count = LM_MIN(lights->count + 1, most);
}

/* Fits up to `most` lights, 0 to LM_MAX_LIGHTS, to an RGB lat-long map of any size that has no
 * negative or infinite value. The rows of `items` past `count` are zero. */
lm_status lm_lights_fit(const lm_image *map, int most, lm_lights *out, lm_error *err) LM_CHECKED;

#endif

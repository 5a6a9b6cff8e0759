/* A plane that catches a scene's shadows. It is not drawn, and blocks no light: it stands for a
 * surface that a photograph already shows, and that the panorama already holds. */
#ifndef LM_RELIGHT_TRACE_GROUND_H
#define LM_RELIGHT_TRACE_GROUND_H

#include "relight/trace/environment.h"
#include "relight/trace/viewpoint.h"

typedef struct {
    lm_vec3 point, normal; /* the normal is a unit vector, on the scene's side */
} lm_ground;

/* RGB: the share of its light that the diffuse ground in each pixel keeps. That is exactly 1 where
 * nothing shades it or the pixel misses it, and hair casts none. Threads do not change it. */
lm_status lm_ground_shade(const lm_ground *ground, const lm_scene *scene,
                          const lm_viewpoint *viewpoint, const lm_environment *environment,
                          int samples, int threads, lm_image *shade, lm_error *err) LM_CHECKED;

/* Darkens an RGB backdrop by `shade`, which may be empty, and lays lm_render's picture over it. An
 * RGBA backdrop, times alpha, takes the shadow as black. All are of one size. */
void lm_ground_composite(const lm_image *object, const lm_image *shade, lm_image *backdrop);

#endif

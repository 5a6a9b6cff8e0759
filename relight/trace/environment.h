/* A panorama as a distant light, whose directions are drawn by their share of its flux. Each texel
 * is an even patch. */
#ifndef LM_RELIGHT_TRACE_ENVIRONMENT_H
#define LM_RELIGHT_TRACE_ENVIRONMENT_H

#include "core/geometry.h"
#include "core/image.h"

typedef struct {
    const lm_image *map; /* borrowed; RGB lat-long, finite and not negative */
    lm_mat3 to_map, from_map;
    /* Running sums from 0: of luminance along each row, and of flux down the rows. */
    double *columns, *rows;
} lm_environment;

/* `to_map` takes the scene's frame to the map's. Free the result even if this fails. */
lm_status lm_environment_create(const lm_image *map, lm_mat3 to_map, lm_environment *environment,
                                lm_error *err) LM_CHECKED;
void lm_environment_free(lm_environment *environment);

/* The light from one direction in the scene's frame. */
typedef struct {
    lm_vec3 direction;
    const float *radiance;
    double density; /* with which it is drawn, per solid angle */
} lm_arrival;

lm_arrival lm_environment_at(const lm_environment *environment, lm_vec3 direction);
/* From two numbers in [0, 1). */
lm_arrival lm_environment_draw(const lm_environment *environment, const double drawn[2]);

#endif

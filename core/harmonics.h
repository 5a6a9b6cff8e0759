/* Radiance harmonics to the second order, in the order 1, y, z, x, xy, yz, 3z^2 - 1, xz,
 * x^2 - y^2. */
#ifndef LM_CORE_HARMONICS_H
#define LM_CORE_HARMONICS_H

#include "core/geometry.h"
#include "core/image.h"

typedef struct {
    double rgb[9][3];
} lm_harmonics;

/* At a unit vector. */
void lm_harmonics_basis(lm_vec3 d, double out[9]);
/* Of an RGB lat-long map. */
lm_status lm_harmonics_project(const lm_image *map, lm_harmonics *out, lm_error *err) LM_CHECKED;
/* The same light in another frame. `to_old` takes that frame's directions to the present one's, and
 * may mirror. */
lm_harmonics lm_harmonics_turn(const lm_harmonics *harmonics, const lm_mat3 *to_old);

#endif

/* The lat-long map of the sphere. Its centre looks along -Z, and three quarters across is +X:
 * u = 1/2 + atan2(x, -z) / 2pi, v = acos(y) / pi, with texel centres at (i + 1/2) / size. */
#ifndef LM_CORE_SPHERE_H
#define LM_CORE_SPHERE_H

#include "core/geometry.h"
#include "core/image.h"

lm_vec3 lm_sphere_direction(double u, double v);
/* `direction` need not be a unit vector. */
void lm_sphere_locate(lm_vec3 direction, double *u, double *v);
/* The exact solid angle of one texel in `row`. */
double lm_sphere_texel_area(int row, int width, int height);
/* Radiance x solid angle, summed over an RGB lat-long map. */
void lm_sphere_flux(const lm_image *map, double flux[3]);
/* Point `index` of a Fibonacci lattice whose `count` points stand for equal solid angles. */
lm_vec3 lm_sphere_lattice(int index, int count);
/* The lattice's azimuth for `index`, at a height of the caller's choice. */
lm_vec3 lm_sphere_spiral(int index, double y);

#endif

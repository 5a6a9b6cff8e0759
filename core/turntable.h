/* A panorama made ready to be drawn as a small lat-long map, in any orientation, with its flux
 * kept.
 *
 * A level map is a sideways shift, and each of its texels is the mean of the area that it covers.
 * A tilted or warped map looks up the panorama less its peaks, then adds each peak's flux where it
 * lands, so that a sun is never stepped over or counted twice. */
#ifndef LM_CORE_TURNTABLE_H
#define LM_CORE_TURNTABLE_H

#include "core/pyramid.h"

enum { LM_MAX_PHASES = 8 };

typedef struct {
    lm_size size;
    /* For level maps: the map at evenly spaced shifts within one texel. */
    int phase_count;
    lm_image phases[LM_MAX_PHASES];
    /* For any other: */
    lm_pyramid rest;
    double rest_flux[3];
    struct lm_peak *peaks;
    size_t peak_count;
} lm_turntable;

/* `level` promises that every map will be level and unwarped. */
lm_status lm_turntable_build(const lm_image *panorama, lm_size size, bool level,
                             lm_turntable *turntable, lm_error *err) LM_CHECKED;
void lm_turntable_free(lm_turntable *turntable);

/* Draws the map, times `scale`. `rotation` is map frame to panorama and may mirror; `forward` is as
 * in lm_camera. `rgb` must have slack. */
void lm_turntable_draw(const lm_turntable *turntable, const lm_mat3 *rotation, double forward,
                       const float scale[3], float *rgb);

#endif

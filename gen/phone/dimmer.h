/* Light that changes over time. The scene has two sides, and the radiance of each is multiplied by
 * a colour of its own: one changes as a lamp or a curtain would, or both as under a cloud. */
#ifndef LM_GEN_PHONE_DIMMER_H
#define LM_GEN_PHONE_DIMMER_H

#include "core/camera.h"
#include "core/cpu.h"
#include "core/options.h"

typedef struct {
    lm_distribution wait, fade, stops, warmth;
    double one_side;
} lm_dimmer_settings;

extern const lm_option lm_dimmer_options[];

/* The factor along a unit vector d is sides[0] + (sides[1] - sides[0]) t^2 (3 - 2t), where t is
 * 1/2 + d . axis, clamped to 0..1. */
typedef struct {
    lm_vec3 axis;
    float sides[2][3];
} lm_dimming;

typedef struct {
    const lm_dimmer_settings *settings;
    lm_random random;
    uint64_t change;     /* the one that is under way or next */
    double starts, ends; /* its fade */
    lm_dimming from, to;
} lm_dimmer;

/* The light starts as the source has it. */
lm_dimmer lm_dimmer_start(const lm_dimmer_settings *settings, lm_random random);
/* `time` may never go back. */
lm_dimming lm_dimmer_at(lm_dimmer *dimmer, double time);

/* Whether both have the same factors. */
bool lm_dimming_equal(const lm_dimming *a, const lm_dimming *b);

typedef struct {
    void (*dim)(const lm_dimming *, const lm_camera *, const lm_mat3 *, float *);
} lm_dimmer_kernels;
LM_DECLARE_KERNELS(lm_dimmer_kernels)

/* Multiplies what a camera sees. `rotation` is camera to the axis's frame; `rgb` must have slack.
 */
static inline void lm_dim(const lm_dimming *dimming, const lm_camera *camera,
                          const lm_mat3 *rotation, float *rgb) {
    lm_dimmer_kernels_get()->dim(dimming, camera, rotation, rgb);
}

#endif

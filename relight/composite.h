/* Laying a relit subject over its background, a row at a time, and what a sensor makes of the two.
 */
#ifndef LM_RELIGHT_COMPOSITE_H
#define LM_RELIGHT_COMPOSITE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/cpu.h"

/* Every array needs slack, and an output's slack is overwritten. */
typedef struct {
    int width;
    float *const *subject;    /* planes: linear RGB times alpha, then alpha */
    float *const *background; /* planes: linear RGB */
    float gain;               /* multiplies both */
    bool blend_encoded;       /* mix the clipped sRGB values, not the light */
    /* Noise is added after mixing. Its deviation is this at white, and goes with the root of the
     * light, as a photon count's does. Each value's noise follows from `noise_key` and its place in
     * the row. */
    float noise;
    uint32_t noise_key;

    uint16_t *alpha;
    uint8_t *image, *foreground; /* sRGB; the foreground is straight, and 0 where alpha is */
    uint8_t *behind;             /* sRGB of the background; may be NULL */
    float *radiance;             /* the linear mix, with no noise or clipping; may be NULL */
    float *
        light; /* if set, gets the linear RGB that `image` would show with no noise, in its place */
} lm_composite_row;

typedef struct {
    void (*composite)(const lm_composite_row *);
} lm_composite_kernels;
LM_DECLARE_KERNELS(lm_composite_kernels)

static inline void lm_composite(const lm_composite_row *row) {
    lm_composite_kernels_get()->composite(row);
}

#endif

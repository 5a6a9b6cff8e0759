/* The specular lobe as a whole: GGX, with height-correlated masking and Schlick's Fresnel term. */
#ifndef LM_RELIGHT_TRACE_LOBE_H
#define LM_RELIGHT_TRACE_LOBE_H

#include "core/geometry.h"

/* GGX's alpha. Any narrower, and single precision would lose the lobe. */
static inline float lm_lobe_width(float roughness) {
    return LM_MAX(roughness * roughness, 0.004f);
}

/* The share of an even sky that it sends to a viewer at this cosine. The diffuse base gets the
 * rest, so a white surface neither loses light nor makes any. */
float lm_lobe_albedo(float specular, float roughness, float cosine);

#endif

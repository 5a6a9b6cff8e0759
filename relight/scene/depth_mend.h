/* Making measured depth fit to hide things and to catch shadows. A sensor swells near things by a
 * few ragged pixels, a network blurs them, and either leaves noise that would shade itself. */
#ifndef LM_RELIGHT_SCENE_DEPTH_MEND_H
#define LM_RELIGHT_SCENE_DEPTH_MEND_H

#include "relight/scene/depth.h"

/* Drops outliers, moves depth edges by up to `trim` pixels onto the edges of `photo`, fills every
 * hole, and smooths as much as the map's own noise calls for. `photo` is linear RGB of the map's
 * size. `trusted` gets a byte a pixel: 1 for a reading that is clear of all edges and holes. */
lm_status lm_depth_mend(lm_depth *depth, const lm_image *photo, int trim, int threads,
                        uint8_t *trusted, lm_error *err) LM_CHECKED;

#endif

/* Filling a depth map's holes, guided by its photograph. */
#ifndef LM_RELIGHT_SCENE_DEPTH_FILL_H
#define LM_RELIGHT_SCENE_DEPTH_FILL_H

#include "relight/scene/depth.h"

/* Gives each hole the depth of the surface that reaches it across the least change of colour, so
 * that depth edges stay sharp. Readings stay as they are. `photo`, linear RGB of any size, may be
 * NULL. */
lm_status lm_depth_fill(lm_depth *depth, const lm_image *photo, lm_error *err) LM_CHECKED;

#endif

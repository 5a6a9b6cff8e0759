/* Depth maps on their way into the public API. */
#ifndef LM_API_DEPTH_H
#define LM_API_DEPTH_H

#include "api/images.h"
#include "relight/scene/depth.h"

/* A copy in metres, with its camera. Free `depth` even if this fails. */
lm_status lm_api_take_depth(const lightmill_image *values, const lightmill_meshing *how,
                            lm_depth *depth, lm_error *err) LM_CHECKED;

#endif

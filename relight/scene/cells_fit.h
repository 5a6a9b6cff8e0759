/* The radiance of each cell that best explains a photograph: non-negative least squares, with a
 * penalty between neighbouring cells. */
#ifndef LM_RELIGHT_SCENE_CELLS_FIT_H
#define LM_RELIGHT_SCENE_CELLS_FIT_H

#include "relight/scene/transport.h"

/* `smoothness` scales the penalty; 1 is usual. */
lm_status lm_cells_fit(const lm_transport *transport, double smoothness, double (*radiance)[3],
                       lm_error *err) LM_CHECKED;

#endif

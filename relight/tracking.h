/* Following a subject through the fully lit frames that are taken among its one-light images. */
#ifndef LM_RELIGHT_TRACKING_H
#define LM_RELIGHT_TRACKING_H

#include "relight/flow_fit.h"
#include "relight/folder_pictures.h"

/* Start it zeroed, and free it even if finding fails. */
typedef struct {
    int count;
    const lm_shot *frames;
    int reference;     /* the frame that the matte belongs to */
    lm_flow_fit *fits; /* from that to each frame */
} lm_tracking;

/* The camera must have at least two tracking frames. `alpha` may be empty. */
lm_status lm_tracking_find(const lm_camera_pictures *pictures, const lm_image *alpha, int threads,
                           lm_tracking *tracking, lm_error *err) LM_CHECKED;
void lm_tracking_free(lm_tracking *tracking);

/* Linear between the frames, and held before the first and after the last. */
void lm_tracking_flow(const lm_tracking *tracking, double time, lm_flow *flow);
lm_drift lm_tracking_drift(const lm_tracking *tracking);

#endif

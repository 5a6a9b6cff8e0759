/* A subject's motion between two pictures under the same light: an affine motion of the whole, plus
 * a smooth departure from it. */
#ifndef LM_RELIGHT_FLOW_FIT_H
#define LM_RELIGHT_FLOW_FIT_H

#include "relight/flow.h"

enum { LM_FLOW_LEVELS = 7 };

/* One channel at halving sizes, finest first. Start it zeroed, and free it even if making fails. */
typedef struct {
    lm_size full;
    int count;
    lm_image levels[LM_FLOW_LEVELS];
} lm_flow_pyramid;

/* Of a matte, or of an RGB picture's lightness. */
lm_status lm_flow_pyramid_create(const lm_image *image, lm_flow_pyramid *pyramid,
                                 lm_error *err) LM_CHECKED;
void lm_flow_pyramid_free(lm_flow_pyramid *pyramid);

typedef struct {
    lm_flow flow;
    lm_flow misfit;             /* the motion that the pictures still show */
    float cover[LM_FLOW_NODES]; /* how much of the subject each node stands for */
} lm_flow_fit;

/* Only what `matte` covers is followed, or everything if that is empty. */
void lm_flow_find(const lm_flow_pyramid *reference, const lm_flow_pyramid *matte,
                  const lm_flow_pyramid *moved, lm_flow_fit *fit);

#endif

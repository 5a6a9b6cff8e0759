/* An object and its ground, path traced under a predicted map and under the true one.
 *
 * Both pictures are made of the same paths, which are drawn by both maps together. So their
 * difference is the picture of the maps' difference, and its noise shrinks with it. */
#ifndef LM_AUDIT_SCORE_OBJECT_H
#define LM_AUDIT_SCORE_OBJECT_H

#include "audit/score_rows.h"

/* Start it zeroed, and free it even if rendering fails. */
typedef struct {
    lm_layers under[2]; /* the predicted map, and the true one */
} lm_object_pictures;
void lm_object_pictures_free(lm_object_pictures *pictures);

lm_status lm_score_render_object(const lm_showcase *showcase, lm_score_rows *predicted,
                                 lm_score_rows *truth, int samples, int threads,
                                 lm_object_pictures *pictures, lm_error *err) LM_CHECKED;
/* Through the curve. It leaves the ground's errors alone if there is none. */
lm_status lm_score_compare_objects(const lm_object_pictures *pictures, lm_score_curve curve,
                                   double errors[LM_OBJECT_PARTS][LM_SPHERE_ERRORS],
                                   lm_error *err) LM_CHECKED;

#endif

/* The parts of a face. Points are in millimetres on the average face of relight/face/template.h. */
#ifndef LM_RELIGHT_FACE_REGIONS_H
#define LM_RELIGHT_FACE_REGIONS_H

#include "relight/face/model.h"

/* From forehead to chin, in front of the ears. */
bool lm_face_includes(lm_vec3 point);
/* How much a point belongs to each region. The shares add up to 1, and their slopes are
 * continuous, so regions that morph on their own meet with no step and no crease. */
void lm_face_region_shares(lm_vec3 point, double shares[LM_FACE_REGIONS]);

#endif

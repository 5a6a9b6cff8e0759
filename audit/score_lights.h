/* EnvMapNet's angular error: how far the lights of one map lie from those of another. */
#ifndef LM_AUDIT_SCORE_LIGHTS_H
#define LM_AUDIT_SCORE_LIGHTS_H

#include "audit/score_rows.h"

/* NaN if the truth has no light, and 90, which is chance, if only the prediction has none. */
lm_status lm_score_angular_error(lm_score_rows *predicted, lm_score_rows *truth, double *degrees,
                                 lm_error *err) LM_CHECKED;

#endif

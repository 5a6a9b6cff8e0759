/* How much of the sphere a rig sees, in the phone's frame. A rig that varies is averaged over
 * seeded draws. */
#ifndef LM_GEN_PHONE_COVERAGE_H
#define LM_GEN_PHONE_COVERAGE_H

#include "gen/phone/rig.h"

typedef struct {
    double solid_angle; /* the share of the sphere */
    double anchors;     /* Xihe's metric: the share of 1,280 anchors that are nearest to some ray */
} lm_coverage;

/* `landscape` first rolls each camera whose image is upright by a quarter turn. */
lm_coverage lm_rig_coverage(const lm_rig *rig, bool landscape);

#endif

/* The accepted photographs in an ensemble's folder, as sources. Their pixels are linear RGB from 0
 * to 1, and then alpha; the limit on their size is on the shorter side. */
#ifndef LM_GEN_PHOTOS_ACCEPTED_H
#define LM_GEN_PHOTOS_ACCEPTED_H

#include "splits/medium.h"

extern const lm_medium lm_accepted_photographs;

#endif

/* Trimaps: one channel, in which 0 is background, 1 is subject, and anything between is unknown. */
#ifndef LM_MATTING_TRIMAP_H
#define LM_MATTING_TRIMAP_H

#include <stdbool.h>

#include "core/image.h"

#define LM_TRIMAP_UNKNOWN 0.5f

static inline bool lm_trimap_is_unknown(float value) {
    return value > 0 && value < 1;
}

#endif

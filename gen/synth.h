/* Procedural rooms and landscapes as HDR panoramas whose lights are known exactly. */
#ifndef LM_GEN_SYNTH_H
#define LM_GEN_SYNTH_H

#include "core/lights.h"

/* Heights; a panorama is twice as wide. Below the least, texels are too coarse to place a light
 * within a degree. */
enum { LM_SYNTH_MIN_HEIGHT = 64, LM_SYNTH_MAX_HEIGHT = 8192 };

/* A scene is a pure function of these two. Consecutive indices are of different kinds. */
typedef struct {
    uint64_t seed, index;
} lm_synth_key;

/* One word, such as "lounge" or "park". */
const char *lm_synth_kind(lm_synth_key key);
/* Refuses, as bad usage, a size that is not 2:1 or is beyond the limits. */
lm_status lm_synth_check_size(lm_size size, lm_error *err) LM_CHECKED;
/* `known` gets the sun, moon and lamps, with exactly the flux that they add to `map`, and no
 * ambient light. The bytes do not depend on `threads`. */
lm_status lm_synth_render(lm_synth_key key, lm_size size, int threads, lm_image *map,
                          lm_lights *known, lm_error *err) LM_CHECKED;

#endif

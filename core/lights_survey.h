/* What fitting lights needs to know of a lat-long map, gathered in one pass over its texels: where
 * its flux lies, and which small regions stand out as sources. */
#ifndef LM_CORE_LIGHTS_SURVEY_H
#define LM_CORE_LIGHTS_SURVEY_H

#include "core/lights.h"

enum { LM_SURVEY_COLUMNS = 32, LM_SURVEY_ROWS = 16 };

/* The light of any part of the sphere. Parts add up. */
typedef struct {
    double flux[3];
    lm_vec3 moment; /* the sum of direction x luminous flux */
    double area;
} lm_patch;

typedef struct {
    lm_patch whole, blocks[LM_SURVEY_COLUMNS * LM_SURVEY_ROWS];
    /* Strongest first. A source's flux is only what rises above the map's general level, so the
     * sources never hold more than the map does. */
    lm_lights sources;
} lm_survey;

/* Keeps the `most` strongest sources. */
lm_status lm_survey_map(const lm_image *map, int most, lm_survey *survey, lm_error *err) LM_CHECKED;

#endif

/* One person's looks, with nothing left to chance. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_PERSON_H
#define LM_RELIGHT_STAGE_PEOPLE_PERSON_H

#include "core/geometry.h"
#include "relight/stage/bust.h"

typedef struct {
    lm_random random; /* for the details */
    double melanin, blood, curl;
    double ruggedness; /* 0 for a fine jaw, brow and neck, 1 for heavy ones */
    lm_hair_style hair;
    lm_hair_colour hair_shade;
    lm_vec3 hair_colour; /* linear RGB, as all colours here */
    double grey_share;   /* of strands that have lost their pigment */
} lm_person;

lm_person lm_person_draw(const lm_looks *looks);
/* The diffuse albedo of skin. */
lm_vec3 lm_skin_albedo(double melanin, double blood);

#endif

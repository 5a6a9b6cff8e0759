/* Stores strands of hair in a model. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_STRANDS_H
#define LM_RELIGHT_STAGE_PEOPLE_STRANDS_H

#include "relight/stage/people/person.h"

/* Adds empty hair with room for `capacity` strands, each drawn through `length` points. */
lm_status lm_strands_create(lm_model *model, int capacity, int length, lm_hair **hair,
                            lm_error *err) LM_CHECKED;
/* Adds a strand that starts at the path's first point and tapers to its last. */
void lm_strands_add(lm_hair *hair, const lm_vec3 *path, double radius, lm_vec3 colour);
/* The colour of one of this person's strands. */
lm_vec3 lm_strand_colour(const lm_person *person, lm_random *random);

#endif

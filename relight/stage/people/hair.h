/* A head of hair. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_HAIR_H
#define LM_RELIGHT_STAGE_PEOPLE_HAIR_H

#include "relight/stage/people/person.h"
#include "relight/stage/people/skull.h"

/* Adds strands to the model that `skull` was found in. The person is not bald. */
lm_status lm_hair_grow(const lm_person *person, const lm_skull *skull, lm_model *model,
                       lm_error *err) LM_CHECKED;

#endif

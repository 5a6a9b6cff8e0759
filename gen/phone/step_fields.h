/* The fields that a step of a sequence has beside its cameras' and its labels. */
#ifndef LM_GEN_PHONE_STEP_FIELDS_H
#define LM_GEN_PHONE_STEP_FIELDS_H

#include "store/fields.h"

typedef struct {
    const lm_field *partial, *mask, *sequence, *step, *time;
    const lm_field *rotation, *position, *activity, *gyroscope, *accelerometer, *bias;
    const lm_field *axis, *sides;
} lm_step_fields;

lm_status lm_step_fields_open(lm_step_fields *added, lm_size map, int readings, lm_fields *fields,
                              lm_error *err) LM_CHECKED;

#endif

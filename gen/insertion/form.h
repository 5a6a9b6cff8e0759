/* A few numbers that tell an object's shape, whatever its file format, size, pose and tessellation.
 * They keep copies of one object in one split. */
#ifndef LM_GEN_INSERTION_FORM_H
#define LM_GEN_INSERTION_FORM_H

#include "relight/trace/model.h"

enum { LM_FORM_SHELLS = 8, LM_FORM_MEASURES = 4 };

typedef struct {
    float values[LM_FORM_SHELLS][LM_FORM_MEASURES];
    lm_hash picture; /* of its first texture, or zero */
} lm_form;

/* False if the model has no area. */
bool lm_form_measure(const lm_model *model, lm_form *form);
/* Two objects with one texture match even if one is a much coarser model of the other. */
bool lm_forms_match(const lm_form *a, const lm_form *b);

#endif

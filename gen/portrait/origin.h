/* The fields that say whom a sample shows, through what lens, and how far its labels can be
 * trusted.
 */
#ifndef LM_GEN_PORTRAIT_ORIGIN_H
#define LM_GEN_PORTRAIT_ORIGIN_H

#include "store/fields.h"

typedef struct {
    const lm_field *subject, *view, *intrinsics, *defocus, *pseudo_label;
} lm_origin_fields;

lm_status lm_origin_open(lm_origin_fields *origin, lm_fields *fields, lm_error *err) LM_CHECKED;

#endif

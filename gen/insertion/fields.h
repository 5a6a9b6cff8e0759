/* The insertion recipe's own fields. */
#ifndef LM_GEN_INSERTION_FIELDS_H
#define LM_GEN_INSERTION_FIELDS_H

#include "gen/insertion/tableau.h"
#include "store/fields.h"

typedef struct {
    const lm_field *subject, *image, *background, *alpha, *shadow, *depth, *normals;
    const lm_field *hdr_image, *hdr_background;
    const lm_field *camera_rotation, *intrinsics;
    const lm_field *position, *rotation, *size, *material, *paint;
} lm_insertion_fields;

lm_status lm_insertion_fields_open(lm_insertion_fields *own, lm_size size, lm_fields *fields,
                                   lm_error *err) LM_CHECKED;
/* Fills those of the camera and the object. */
void lm_insertion_fields_describe(const lm_insertion_fields *own, const lm_tableau *tableau,
                                  uint8_t *sample);

#endif

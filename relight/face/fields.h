/* How the built-in model's head varies. Each function gives what all the fields of one kind add to
 * a vertex of the average face: millimetres, or albedo. */
#ifndef LM_RELIGHT_FACE_FIELDS_H
#define LM_RELIGHT_FACE_FIELDS_H

#include "relight/face/template.h"

enum { LM_IDENTITY_FIELDS = 36, LM_COLOUR_FIELDS = 10, LM_EXPRESSION_FIELDS = 16 };

typedef void lm_fields(const lm_face *face, const lm_template_vertex *vertex, lm_vec3 *out);

/* Independent traits, each at one deviation. */
lm_fields lm_identity_fields, lm_colour_fields;
/* Blend shapes, each at its fullest. */
lm_fields lm_expression_fields;
extern const char lm_expression_field_names[LM_EXPRESSION_FIELDS][LM_FACE_NAME];

#endif

/* Where a model's head is, and what hair must keep out of. The skull's frame is a bust's, in
 * millimetres of an average head, whatever the model's scale. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_SKULL_H
#define LM_RELIGHT_STAGE_PEOPLE_SKULL_H

#include "core/geometry.h"
#include "relight/trace/model.h"

typedef struct {
    lm_vec3 origin; /* in the model */
    double scale;   /* the model's units in a millimetre */
    lm_image reach; /* of the model from an upright axis that ends inside the head */
} lm_skull;

/* The model has +Y up and faces +Z. */
lm_status lm_skull_find(const lm_model *model, lm_skull *skull, lm_error *err) LM_CHECKED;
void lm_skull_free(lm_skull *skull);

lm_vec3 lm_skull_from_model(const lm_skull *skull, const float position[3]);
lm_vec3 lm_skull_to_model(const lm_skull *skull, lm_vec3 point);
/* Gives the corners of a triangle in the skull's frame, and its area. */
double lm_skull_triangle(const lm_skull *skull, const lm_surface *surface, int index,
                         lm_vec3 corners[3]);
/* About how far a point is outside the head and shoulders, and which way is out. */
double lm_skull_clearance(const lm_skull *skull, lm_vec3 point, lm_vec3 *outward);

#endif

/* Finds the head in a model's mean mesh, and where each vertex lies on the average face. */
#ifndef LM_RELIGHT_FACE_CHART_H
#define LM_RELIGHT_FACE_CHART_H

#include "core/progress.h"
#include "relight/face/model.h"

/* Sets the landmarks from a table of vertex numbers, if `landmarks` is not NULL, and the unit and
 * origin. With no table it goes by the shape of the skull, and failing that, by size alone. */
lm_status lm_face_place(lm_face_model *model, const char *landmarks, const lm_progress *progress,
                        bool *is_head, lm_error *err) LM_CHECKED;

/* A point for each vertex, to free(), in the millimetres of relight/face/template.h: the mean mesh,
 * bent smoothly so that its landmarks fall on the average face's. */
lm_status lm_face_chart(const lm_face_model *model, lm_vec3 **chart, lm_error *err) LM_CHECKED;

#endif

/* Sampled faces on the virtual stage. */
#ifndef LM_RELIGHT_FACE_FIGURE_H
#define LM_RELIGHT_FACE_FIGURE_H

#include "relight/face/dress.h"
#include "relight/stage/figure.h"

/* Puts a subject on the stage. The figure's first surface has the model's vertices. */
lm_status lm_face_figure(const lm_dresser *dresser, const lm_face_subject *subject,
                         const lm_figure_options *options, lm_figure *figure,
                         lm_error *err) LM_CHECKED;
/* The same from a description. Looks that `options` sets replace its own. `landmarks` may be NULL.
 */
lm_status lm_face_figure_load(const char *path, const lm_figure_options *options, lm_figure *figure,
                              lm_vec3 *landmarks, lm_error *err) LM_CHECKED;
/* Who is shown by a description, or by the mesh that was written beside it; else "". */
lm_status lm_face_person_of(const char *path, char person[LM_MAX_NAME], lm_error *err) LM_CHECKED;
/* Writes where a camera sees them, hidden or not, as .pts. */
lm_status lm_face_landmarks_write(const char *path, const lm_vec3 landmarks[LM_FACE_LANDMARKS],
                                  const lm_viewpoint *viewpoint, lm_error *err) LM_CHECKED;

#endif

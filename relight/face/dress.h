/* Makes a whole bust of a model's bare mesh: skin, eyes, teeth, brows, lashes, hair and a shirt. */
#ifndef LM_RELIGHT_FACE_DRESS_H
#define LM_RELIGHT_FACE_DRESS_H

#include "relight/face/subject.h"
#include "relight/stage/people/face.h"
#include "relight/trace/model.h"

/* What all of a model's subjects share. It borrows the source, and threads may share it. */
typedef struct {
    const lm_face_source *source;
    lm_vec3 *chart; /* as in relight/face/chart.h */
    /* For each vertex. A replaced one is part of the model's own eyeballs. */
    enum __attribute__((packed)) { LM_VERTEX_SKIN, LM_VERTEX_INNER, LM_VERTEX_REPLACED } * kinds;
    bool plain;                   /* the model's colours say nothing: skin is painted */
    bool needs_eyes, needs_teeth; /* there are openings for them */
    bool has_scalp;
} lm_dresser;

/* Free `dresser` even if this fails. */
lm_status lm_dresser_create(const lm_face_source *source, lm_dresser *dresser,
                            lm_error *err) LM_CHECKED;
void lm_dresser_free(lm_dresser *dresser);

/* Gives a model that has landmarks and no colours of its own the average face's: lips, lids and
 * brows. Its hash stays as it was. */
lm_status lm_dress_model(lm_face_source *source, lm_error *err) LM_CHECKED;

/* The model's own mesh, with the subject's shape and skin. Free `surface` even if this fails. */
lm_status lm_dress_bare(const lm_dresser *dresser, const lm_face_subject *subject,
                        lm_surface *surface, lm_error *err) LM_CHECKED;
/* In a bust's frame. The first surface has the model's vertices, in order. Free `bust` even if this
 * fails. */
lm_status lm_dress(const lm_dresser *dresser, const lm_face_subject *subject, lm_model *bust,
                   lm_error *err) LM_CHECKED;

/* The steps of that which need landmarks. `rest` is the subject with no expression, and the bust's
 * first surface has the expression. */
lm_status lm_dress_features(const lm_dresser *dresser, const lm_face *sculpt, double gaze,
                            const float (*rest)[3], lm_model *bust, lm_error *err) LM_CHECKED;

#endif

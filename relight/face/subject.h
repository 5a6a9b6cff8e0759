/* One drawn person making one expression, and the file that describes them. */
#ifndef LM_RELIGHT_FACE_SUBJECT_H
#define LM_RELIGHT_FACE_SUBJECT_H

#include <jansson.h>

#include "relight/capture.h"
#include "relight/face/model.h"
#include "relight/stage/bust.h"

#define LM_FACE_SUBJECT_EXTENSION ".face.json"

typedef struct {
    char person[LM_MAX_NAME]; /* the same in all of an identity's expressions */
    lm_face_weights weights;
    lm_looks looks; /* a skin tone that is unset leaves the model's own colours */
    double gaze;    /* degrees towards +X */
} lm_face_subject;

/* A model, as subjects refer to it. Zeroed is empty. */
typedef struct {
    lm_face_model model;
    lm_hash hash;
    bool builtin;
} lm_face_source;

/* As lm_face_model_open. */
lm_status lm_face_source_open(const char *path, lm_face_source *source, lm_error *err) LM_CHECKED;
void lm_face_source_free(lm_face_source *source);

typedef struct {
    lm_looks looks;  /* its seed is that of all the subjects */
    int components;  /* of identity that vary; 0 for all */
    double spread;   /* multiplies the weights of identity */
    double strength; /* multiplies those of expression; 0 is neutral */
} lm_face_draws;

/* It depends on the seed and its two numbers, and not on how many others are drawn. */
void lm_face_subject_draw(const lm_face_source *source, const lm_face_draws *draws, int identity,
                          int expression, lm_face_subject *subject);

/* `model_name` is the model's file, relative to the description. A new object, or NULL. */
json_t *lm_face_subject_json(const lm_face_subject *subject, const lm_face_source *source,
                             const char *model_name);
/* Opens the model too, unless `source` is NULL, when only the person is read. Free `source` even if
 * this fails. */
lm_status lm_face_subject_read(const char *path, lm_face_subject *subject, lm_face_source *source,
                               lm_error *err) LM_CHECKED;

#endif

/* The built-in face model, made by code: a procedural head, and smooth fields that vary it. It is
 * plausible, and no statistic of real people. */
#ifndef LM_RELIGHT_FACE_BUILTIN_H
#define LM_RELIGHT_FACE_BUILTIN_H

#include "relight/face/model.h"

#define LM_FACE_BUILTIN "builtin"
/* Raise it when the model changes: drawn faces record it. */
enum { LM_FACE_BUILTIN_VERSION = 1 };

/* In millimetres. Free `model` even if this fails. */
lm_status lm_face_model_builtin(lm_face_model *model, lm_error *err) LM_CHECKED;

#endif

/* What the commands that start from a face's fit share. */
#ifndef LM_CLI_FITTED_H
#define LM_CLI_FITTED_H

#include "cli/command.h"
#include "relight/face/fit_file.h"
#include "relight/face/relight.h"

typedef struct {
    const char *fit, *photo, *model, *matte;
    lm_face_cover cover;
    double feather;
} lm_fitted_options;

/* For a struct whose member `fitted` they are. */
#define LM_FITTED_OPTIONS(owner)                                                                   \
    {LM_OPTION("fit", TEXT, owner, fitted.fit, NULL, "what 'face fit' wrote"),                     \
     .value_name = "FIT", .positional = true, .required = true},                                   \
        {LM_OPTION("matte", PATH, owner, fitted.matte, NULL,                                       \
                   "the person's matte, so that hair and shoulders follow too")},                  \
        {LM_OPTION("cover", CHOICE, owner, fitted.cover, "head",                                   \
                   "without a matte, how much of the model counts"),                               \
         .choices = LM_FACE_COVERS},                                                               \
        {LM_OPTION("feather", REAL, owner, fitted.feather, LM_QUOTE(LM_FACE_FEATHER),              \
                   "the width of its edge, as a share of the face's"),                             \
         .max = 0.5},                                                                              \
        {LM_OPTION("photo", PATH, owner, fitted.photo, NULL, "the photograph, if it has moved")},  \
    {                                                                                              \
        LM_OPTION("model", PATH, owner, fitted.model, NULL, "the model, if it has moved")          \
    }

/* Start it zeroed, leave it where it is, and free it even if opening fails. */
typedef struct {
    lm_fitted fitted;
    lm_image matte;
    lm_face_canvas canvas;
} lm_fitted_subject;

/* Refuses an `out` that is one of the files which it reads. */
lm_status lm_fitted_subject_open(const lm_fitted_options *options, const char *out, int threads,
                                 lm_fitted_subject *subject, lm_error *err) LM_CHECKED;
void lm_fitted_subject_free(lm_fitted_subject *subject);

#endif

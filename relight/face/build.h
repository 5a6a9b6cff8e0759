/* Makes a morphable model, after Blanz and Vetter, from meshes in correspondence. */
#ifndef LM_RELIGHT_FACE_BUILD_H
#define LM_RELIGHT_FACE_BUILD_H

#include "core/options.h"
#include "core/progress.h"
#include "relight/face/model.h"

enum { LM_FACE_MAX_MESHES = 2048 };

typedef struct {
    lm_texts meshes, expressions;    /* files and folders; the first has at least one */
    const char *neutral, *landmarks; /* NULL: found by name */
    int components;                  /* at most, in each region; 0 for all */
    double variance;                 /* the share that they need explain */
    double spread;                   /* the model's; 0 chooses */
    bool regions, align, no_colour;
    int threads;
    const lm_progress *progress;
} lm_face_build_options;

typedef struct {
    int identities, expressions;      /* meshes */
    double shape_share, colour_share; /* of the variance, which the components explain */
    double variation;                 /* metres RMS over the face, at the model's spread */
} lm_face_build_report;

/* The model is in the meshes' own units. Free it even if this fails. */
lm_status lm_face_build(const lm_face_build_options *options, lm_face_model *model,
                        lm_face_build_report *report, lm_error *err) LM_CHECKED;
/* Metres RMS over the face's vertices between the mean and a drawn identity. */
double lm_face_variation(const lm_face_model *model);

#endif

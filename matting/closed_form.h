/* Closed-form matting (Levin, Lischinski and Weiss, 2008): the alpha that is most nearly an affine
 * function of colour in every 3x3 window. It minimises, over the unknown pixels,
 *
 *     alpha' L alpha + sum of weight x (alpha - prior)^2
 *
 * where L is the matting Laplacian, whose diagonal is about 5. So a weight of 0.001 is a hint that
 * reaches tens of pixels, and 100 all but fixes a pixel. The bits do not depend on the threads. */
#ifndef LM_MATTING_CLOSED_FORM_H
#define LM_MATTING_CLOSED_FORM_H

#include <stdbool.h>

#include "core/image.h"

#define LM_CLOSED_FORM_EPSILON 1e-7
#define LM_CLOSED_FORM_TOLERANCE 1e-6
#define LM_CLOSED_FORM_ITERATIONS 200

/* A member that is 0 takes the default above. */
typedef struct {
    double epsilon;   /* more gives a smoother matte, which follows noise less */
    double tolerance; /* the residual at which to stop */
    int iterations;   /* at most */
    int threads;      /* 0 is 1 */
} lm_closed_form_settings;

/* All of one size. */
typedef struct {
    /* Grey or RGB, finite, about 0 to 1, and used as it is: linear light or encoded values,
     * whichever the subject was blended in. */
    const lm_image *image;
    /* One channel: 0 is background, 1 is subject, and anything between is unknown. */
    const lm_image *trimap;
    /* One channel each, or both NULL. Weights are finite and not negative. */
    const lm_image *prior, *weight;
} lm_closed_form_problem;

typedef struct {
    size_t unknown; /* pixels */
    int iterations;
    double residual; /* |b - A alpha| / |b|, before alpha is clipped */
    bool converged;  /* at the tolerance, or as near as floats allow; else alpha is unfinished */
} lm_closed_form_report;

/* Creates `alpha`, from 0 to 1. `settings` and `report` may be NULL. */
lm_status lm_closed_form_solve(const lm_closed_form_problem *problem,
                               const lm_closed_form_settings *settings, lm_image *alpha,
                               lm_closed_form_report *report, lm_error *err) LM_CHECKED;

#endif

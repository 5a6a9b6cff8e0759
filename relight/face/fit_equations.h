/* The normal equations of a fit's step. Every equation is divided by its standard deviation, so
 * landmarks, pixels and priors simply add. */
#ifndef LM_RELIGHT_FACE_FIT_EQUATIONS_H
#define LM_RELIGHT_FACE_FIT_EQUATIONS_H

#include "core/gram.h"
#include "relight/face/fit_state.h"

/* The unknowns. Components of shape follow, and then those of colour. */
enum { TURN = 0, SHIFT = 3, FOCAL = 6, TONE = 7, SHAPES = 10 };
enum { MOST = SHAPES + LM_FIT_MOST_SHAPES + LM_FIT_MOST_COLOURS + LM_FIT_LAMP_ROW + LM_GRAM_STEP };

/* Owns `a`, of which the lower triangle counts. */
typedef struct {
    int count, colours;
    double *a, b[MOST];
    lm_vec3 centre; /* the pivot, in the camera's frame */
} equations;

static inline double *weight_of(const lm_fit_state *s, int shape) {
    lm_face_weights *weights = &s->fit->weights;
    return (shape < s->identities ? weights->identity : weights->expression) + s->components[shape];
}

static inline void add_equation(equations *e, const float *row, double miss, double deviation) {
    for (int i = 0; i < e->count; i++) {
        double weighted = row[i] / (deviation * deviation);
        e->b[i] += weighted * miss;
        for (int j = 0; j <= i && row[i] != 0; j++)
            e->a[i * e->count + j] += weighted * row[j];
    }
}

/* That an unknown should change by `change`, give or take `deviation`. */
static inline void add_prior(equations *e, int unknown, double change, double deviation) {
    e->a[unknown * e->count + unknown] += 1 / (deviation * deviation);
    e->b[unknown] += change / (deviation * deviation);
}

/* What is known of any face, lens and light, and the limits on a step. */
void lm_fit_add_priors(const lm_fit_state *s, equations *e);

#endif

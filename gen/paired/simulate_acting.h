/* What a simulated person does: speech, blinks and head movements, at any time in seconds. */
#ifndef LM_GEN_PAIRED_SIMULATE_ACTING_H
#define LM_GEN_PAIRED_SIMULATE_ACTING_H

#include "core/geometry.h"
#include "core/random.h"

typedef enum {
    LM_ACT_JAW,
    LM_ACT_FUNNEL,
    LM_ACT_PUCKER,
    LM_ACT_SMILE_LEFT,
    LM_ACT_SMILE_RIGHT,
    LM_ACT_BLINK_LEFT,
    LM_ACT_BLINK_RIGHT,
    LM_ACT_BROW_LEFT,
    LM_ACT_BROW_RIGHT,
    LM_ACTS,
} lm_act;

/* The model's expressions that play them. */
extern const char *const lm_act_names[LM_ACTS];

typedef struct {
    double weights[LM_ACTS]; /* 0 to 1 */
    lm_mat3 turn;            /* of the head on the body */
    lm_vec3 sway;            /* of the body, in metres */
} lm_acting;

/* `motion` scales the turn and the sway. */
lm_acting lm_acting_at(lm_random person, double motion, double time);
/* Smooth and within -1 and 1, with about `rate` changes a second. */
double lm_acting_wander(lm_random person, const char *purpose, double rate, double time);

#endif

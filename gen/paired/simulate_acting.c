#include "gen/paired/simulate_acting.h"

#include "relight/face/pose.h"
#include "relight/stage/people/shapes.h"

const char *const lm_act_names[LM_ACTS] = {"jawOpen",      "mouthFunnel",   "mouthPucker",
                                           "mouthSmile_L", "mouthSmile_R",  "eyeBlink_L",
                                           "eyeBlink_R",   "browInnerUp_L", "browInnerUp_R"};

#define SYLLABLES_A_SECOND 4.5
#define BLINK_EVERY 3.0
#define BLINK_LASTS 0.25

static lm_random in_cell(lm_random person, const char *purpose, double cell) {
    return lm_random_at(lm_random_for(person, purpose), (uint64_t)(int64_t)cell);
}

double lm_acting_wander(lm_random person, const char *purpose, double rate, double time) {
    lm_random phase = lm_random_for(person, purpose);
    double at = time * rate + lm_random_unit(&phase), cell = floor(at), knots[4];
    for (int i = 0; i < 4; i++) {
        lm_random random = in_cell(person, purpose, cell + i - 1);
        knots[i] = lm_random_uniform(&random, -1, 1);
    }
    return lm_curve(knots, 4, 1 + at - cell);
}

/* Adds the mouth's shape in one syllable. */
static void pronounce(lm_random person, double syllable, double share, double *weights) {
    /* Jaw, funnel, pucker and spread, for: ah, eh, ee, oh, oo, m. */
    static const double shapes[][4] = {{0.75, 0, 0, 0},     {0.45, 0, 0, 0.2},   {0.2, 0, 0, 0.45},
                                       {0.45, 0.7, 0.1, 0}, {0.15, 0.2, 0.8, 0}, {0, 0, 0.1, 0}};
    lm_random random = in_cell(person, "syllables", syllable);
    const double *shape = shapes[lm_random_below(&random, LM_COUNT(shapes))];
    share *= lm_random_uniform(&random, 0.6, 1);
    for (int act = LM_ACT_JAW; act <= LM_ACT_SMILE_RIGHT; act++)
        weights[act] += share * shape[LM_MIN(act, LM_ACT_SMILE_LEFT)];
}

static double blink(lm_random person, double time) {
    double cell = floor(time / BLINK_EVERY);
    lm_random random = in_cell(person, "blinks", cell);
    double start = cell * BLINK_EVERY + lm_random_uniform(&random, 0, BLINK_EVERY - BLINK_LASTS);
    double share = (time - start) / BLINK_LASTS;
    return lm_ease(share, 0, 0.3) * lm_ease(share, 1, 0.45);
}

lm_acting lm_acting_at(lm_random person, double motion, double time) {
#define WANDER(purpose, rate) lm_acting_wander(person, purpose, rate, time)
    lm_acting a = {0};
    double speaking = lm_ease(WANDER("phrases", 0.7), -0.55, -0.3);
    double at = SYLLABLES_A_SECOND * time + 0.6 * WANDER("tempo", 1), syllable = floor(at);
    double next = lm_ease(at - syllable, 0, 1);
    pronounce(person, syllable, speaking * (1 - next), a.weights);
    pronounce(person, syllable + 1, speaking * next, a.weights);

    double smile = 0.5 * lm_ease(WANDER("smile", 0.4), 0, 0.6), askew = 0.1 * WANDER("askew", 0.3);
    a.weights[LM_ACT_SMILE_LEFT] += smile * (1 + askew);
    a.weights[LM_ACT_SMILE_RIGHT] += smile * (1 - askew);
    a.weights[LM_ACT_BLINK_LEFT] = a.weights[LM_ACT_BLINK_RIGHT] = blink(person, time);
    a.weights[LM_ACT_BROW_LEFT] = a.weights[LM_ACT_BROW_RIGHT] =
        lm_ease(WANDER("brows", 0.9), 0.1, 0.8);

    double degree = motion * LM_DEGREE;
    a.turn =
        lm_pose_rotation(degree * (22 * WANDER("yaw", 0.6) + 3 * WANDER("glances", 2.5)),
                         degree * (10 * WANDER("pitch", 0.7) + 3 * speaking * WANDER("nods", 3.5)),
                         degree * 7 * WANDER("roll", 0.5));
    a.sway = lm_vec3_scale((lm_vec3){0.03 * WANDER("aside", 0.3), 0.008 * WANDER("up", 0.4),
                                     0.04 * WANDER("in", 0.25)},
                           motion);
    return a;
#undef WANDER
}

#include "gen/phone/motion.h"

#define SWEEP(key, kind, ...) LM_OPTION(#key, kind, lm_guided_sweep, key, __VA_ARGS__)
static const lm_option sweep_options[] = {
    {SWEEP(first, FLAG, "true", "a sequence starts with one")},
    {SWEEP(share, REAL, "0.15", "of the later moves; the others are turns"), .max = 1},
    {SWEEP(reach, DISTRIBUTION, "30", "degrees to each side"), .max = 90},
    {SWEEP(speed, DISTRIBUTION, "[20, 40]", "mean degrees a second"), .min = 1, .max = 360},
    {SWEEP(hold, DISTRIBUTION, "[1, 2]", "seconds before it, and at each end"), .min = 0.01,
     .max = 600},
    {SWEEP(tilt, DISTRIBUTION, "0",
           "degrees that the circle is turned clockwise; 90 is up and down"),
     .min = -180, .max = 180},
    {0},
};

#define OPTION(key, ...) LM_OPTION(#key, DISTRIBUTION, lm_motion_settings, key, __VA_ARGS__)
const lm_option lm_motion_options[] = {
    {OPTION(arm, "[0.35, 0.55]", "metres from the head to the phone"), .max = 5},
    {OPTION(tremor, "[0.02, 0.06]", "RMS degrees about each axis, at 8 to 12 Hz"), .max = 2},
    {OPTION(sway, "[0.2, 0.6]", "RMS degrees about each axis, at 0.05 to 0.6 Hz"), .max = 20},
    {OPTION(pause, "[3, 20]", "seconds between moves"), .min = 0.1, .max = 1e6},
    {OPTION(turn, "[-90, 90]", "degrees to the right; pitch and roll are drawn anew from `pose`"),
     .min = -360, .max = 360},
    {OPTION(turn_speed, "[30, 70]", "mean degrees a second"), .min = 1, .max = 360},
    {LM_OPTION("sweep", GROUP, lm_motion_settings, sweep, NULL,
               "the guided sweep, along a great circle about the head"),
     .children = sweep_options},
    {0},
};

/* No hand makes a move, however small, in less. */
#define QUICKEST 0.4

/* Where the hand comes to rest, and what it did to get there. Angles are radians. */
typedef struct lm_motion_key {
    double time;
    lm_vec3 hold; /* yaw, pitch, roll */
    double swing, tilt;
    lm_activity activity;
} key;

static double draw(const lm_distribution *distribution, lm_random random, const char *purpose) {
    return lm_distribution_draw(distribution, lm_random_for(random, purpose));
}

static lm_vec3 draw_hold(const lm_angles *pose, double yaw, lm_random random) {
    return (lm_vec3){yaw, draw(&pose->pitch, random, "pitch") * LM_DEGREE,
                     draw(&pose->roll, random, "roll") * LM_DEGREE};
}

static lm_status reach(lm_motion *m, key *next, double seconds, lm_error *err) {
    LM_TRY(lm_reserve(&m->keys, &m->capacity, m->count + 1, sizeof *next, err));
    next->time += seconds;
    m->keys[m->count++] = *next;
    return LM_OK;
}

static lm_status plan_sweep(const lm_guided_sweep *s, lm_random random, lm_motion *m, key *at,
                            lm_error *err) {
    double end = draw(&s->reach, random, "reach") * LM_DEGREE;
    double speed = draw(&s->speed, random, "speed") * LM_DEGREE;
    double hold = draw(&s->hold, random, "hold"), stops[] = {-end, end, 0};
    at->activity = LM_SWEEPING;
    at->tilt = draw(&s->tilt, random, "tilt") * LM_DEGREE;
    for (size_t i = 0; i < LM_COUNT(stops); i++) {
        LM_TRY(reach(m, at, hold, err));
        double seconds = fmax(fabs(stops[i] - at->swing) / speed, QUICKEST);
        at->swing = stops[i];
        LM_TRY(reach(m, at, seconds, err));
    }
    return LM_OK;
}

static lm_status plan_turn(const lm_motion_settings *s, const lm_angles *pose, lm_random random,
                           lm_motion *m, key *at, lm_error *err) {
    lm_vec3 from = at->hold;
    at->activity = LM_TURNING;
    at->hold = draw_hold(pose, from.x + draw(&s->turn, random, "turn") * LM_DEGREE, random);
    double degrees = lm_vec3_length(lm_vec3_sub(at->hold, from)) / LM_DEGREE;
    return reach(m, at, fmax(degrees / draw(&s->turn_speed, random, "speed"), QUICKEST), err);
}

static void plan_waves(const lm_motion_settings *s, lm_random random, lm_motion *m) {
    const double bands[2][3] = {{draw(&s->sway, random, "sway"), 0.05, 0.6},
                                {draw(&s->tremor, random, "tremor"), 8, 12}};
    random = lm_random_for(random, "waves");
    for (int axis = 0; axis < 3; axis++)
        for (int k = 0; k < 2 * LM_MOTION_WAVES; k++) {
            const double *band = bands[k / LM_MOTION_WAVES];
            struct lm_motion_wave *wave = &m->waves[axis][k];
            wave->amplitude = band[0] * LM_DEGREE * sqrt(2.0 / LM_MOTION_WAVES);
            wave->frequency = 2 * LM_PI * lm_random_uniform(&random, band[1], band[2]);
            wave->phase = 2 * LM_PI * lm_random_unit(&random);
        }
}

lm_status lm_motion_plan(const lm_motion_settings *s, const lm_angles *pose, double seconds,
                         lm_random random, lm_motion *m, lm_error *err) {
    key at = {.hold = draw_hold(pose, 0, lm_random_for(random, "pose"))};
    random = lm_random_for(random, "motion");
    m->arm = draw(&s->arm, random, "arm");
    plan_waves(s, random, m);
    m->count = 0;
    LM_TRY(reach(m, &at, 0, err));
    for (uint64_t move = 0; at.time <= seconds; move++) {
        lm_random own = lm_random_at(random, move), coin = lm_random_for(own, "kind");
        if (move ? lm_random_unit(&coin) < s->sweep.share : s->sweep.first)
            LM_TRY(plan_sweep(&s->sweep, own, m, &at, err));
        else if (move)
            LM_TRY(plan_turn(s, pose, own, m, &at, err));
        at.activity = LM_PAUSING;
        LM_TRY(reach(m, &at, draw(&s->pause, own, "pause"), err));
    }
    return LM_OK;
}

void lm_motion_free(lm_motion *motion) {
    free(motion->keys);
    *motion = (lm_motion){0};
}

/* The first key after `time`, or the last; never the first. */
static const key *key_after(const lm_motion *m, double time) {
    size_t low = 1, high = m->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (m->keys[middle].time > time)
            high = middle;
        else
            low = middle + 1;
    }
    return &m->keys[low];
}

static double wobble(const struct lm_motion_wave *waves, double time) {
    double sum = 0;
    for (int k = 0; k < 2 * LM_MOTION_WAVES; k++)
        sum += waves[k].amplitude * sin(waves[k].frequency * time + waves[k].phase);
    return sum;
}

lm_motion_pose lm_motion_at(const lm_motion *m, double time) {
    const key *to = key_after(m, time), *from = to - 1;
    /* The path of least jerk, which is how arms move between two rests. */
    double t = LM_CLAMP((time - from->time) / (to->time - from->time), 0, 1);
    double done = t * t * t * (10 + t * (6 * t - 15));
    lm_vec3 hold = lm_vec3_add(from->hold, lm_vec3_scale(lm_vec3_sub(to->hold, from->hold), done));
    double swing = from->swing + (to->swing - from->swing) * done;
    /* The sweep's axis is square to the arm, so its circle is a great one. */
    lm_mat3 arm = lm_mat3_multiply(lm_mat3_pose(hold.x, hold.y, to->tilt),
                                   lm_mat3_pose(swing, 0, hold.z - to->tilt));
    lm_vec3 wrist = {wobble(m->waves[0], time), wobble(m->waves[1], time),
                     wobble(m->waves[2], time)};
    return (lm_motion_pose){lm_mat3_multiply(arm, lm_mat3_about(wrist)),
                            lm_mat3_apply(&arm, (lm_vec3){0, 0, -m->arm}), to->activity};
}

lm_vec3 lm_motion_spin(lm_mat3 from, lm_mat3 to, double seconds) {
    lm_mat3 r = lm_mat3_multiply(lm_mat3_transpose(from), to);
    lm_vec3 axis = {r.m[2][1] - r.m[1][2], r.m[0][2] - r.m[2][0], r.m[1][0] - r.m[0][1]};
    double length = lm_vec3_length(axis);
    double angle = atan2(length, r.m[0][0] + r.m[1][1] + r.m[2][2] - 1);
    return lm_vec3_scale(axis, length > 0 ? angle / length / seconds : 0);
}

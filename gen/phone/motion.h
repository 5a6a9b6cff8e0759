/* How a hand carries a phone about a still head: pauses, turns, the guided sweep, sway and tremor.
 * The frame is level, has the head at its origin, and looks along the phone's first heading. */
#ifndef LM_GEN_PHONE_MOTION_H
#define LM_GEN_PHONE_MOTION_H

#include "gen/phone/rig.h"

typedef struct {
    bool first;
    double share;
    lm_distribution reach, speed, hold, tilt;
} lm_guided_sweep;

typedef struct {
    lm_distribution arm, tremor, sway, pause, turn, turn_speed;
    lm_guided_sweep sweep;
} lm_motion_settings;

extern const lm_option lm_motion_options[];

typedef enum { LM_PAUSING, LM_TURNING, LM_SWEEPING } lm_activity;

/* Sway and tremor are each so many sine waves about each of the phone's axes. */
enum { LM_MOTION_WAVES = 3 };

/* Start it zeroed. It may be planned again and again. */
typedef struct {
    double arm;
    struct lm_motion_wave {
        double amplitude, frequency, phase;
    } waves[3][2 * LM_MOTION_WAVES];
    struct lm_motion_key *keys;
    size_t count, capacity;
} lm_motion;

/* `pose` gives the pitch and roll of each hold; the first are those of lm_rig_place. A longer plan
 * starts as the shorter one does. */
lm_status lm_motion_plan(const lm_motion_settings *settings, const lm_angles *pose, double seconds,
                         lm_random random, lm_motion *motion, lm_error *err) LM_CHECKED;
void lm_motion_free(lm_motion *motion);

typedef struct {
    lm_mat3 rotation; /* the phone's frame to the level one */
    lm_vec3 position; /* metres */
    lm_activity activity;
} lm_motion_pose;

/* Smooth in `time`, which may be negative: the phone was already held. */
lm_motion_pose lm_motion_at(const lm_motion *motion, double time);
/* The steady turn, in radians a second about the phone's axes, that takes it from one to the other.
 */
lm_vec3 lm_motion_spin(lm_mat3 from, lm_mat3 to, double seconds);

#endif

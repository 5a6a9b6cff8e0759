/* Capture policies: when to run the back camera. A policy is told only what a phone knows: the
 * time, its gyroscope, the front camera's frames, and the back frames that it asked for itself. */
#ifndef LM_GEN_PHONE_POLICY_H
#define LM_GEN_PHONE_POLICY_H

#include "core/options.h"
#include "gen/phone/running_map.h"

typedef enum { LM_ALWAYS, LM_TIMER, LM_ADAPTIVE, LM_MOTION, LM_POLICY_KINDS } lm_policy_kind;
#define LM_POLICIES "always|timer|adaptive|motion"

typedef struct {
    lm_policy_kind kind;
    double window, interval, growth, shortest, longest, ssim, psnr, moving, settle;
    enum { LM_WATCH_BOTH, LM_WATCH_BACK } watch;
} lm_policy_settings;

/* All but `kind`, for a struct that starts with the settings. */
#define LM_POLICY_OPTION(key, fallback, help, least, most)                                         \
    {                                                                                              \
        LM_OPTION(#key, REAL, lm_policy_settings, key, fallback, help), .min = (least),            \
                                                                        .max = (most)              \
    }
#define LM_POLICY_OPTIONS                                                                          \
    LM_POLICY_OPTION(window, "0.5", "seconds that the camera streams each time", 0.01, 1e6),       \
        LM_POLICY_OPTION(interval, "2",                                                            \
                         "seconds from one window's start to the next; adaptive's first", 0.01,    \
                         1e6),                                                                     \
        LM_POLICY_OPTION(growth, "2", "seconds added to it when nothing has changed", 0, 1e6),     \
        LM_POLICY_OPTION(shortest, "0.5", "it is halved to no fewer seconds", 0.01, 1e6),          \
        LM_POLICY_OPTION(longest, "8", "and grows to no more", 0.01, 1e6),                         \
        LM_POLICY_OPTION(ssim, "0.7", "an SSIM under this is a change; 0 for never", 0, 1),        \
        LM_POLICY_OPTION(psnr, "23", "so is a PSNR under this, in dB; 0 for never", 0, 100),       \
        {LM_OPTION("watch", CHOICE, lm_policy_settings, watch, "both",                             \
                   "the cameras that can show a change; the front is on anyway"),                  \
         .choices = "both|back"},                                                                  \
        LM_POLICY_OPTION(moving, "10", "degrees a second above which the phone is moving", 0.01,   \
                         1e4),                                                                     \
        LM_POLICY_OPTION(settle, "0.1", "seconds under that before it is still", 0, 1e6)

/* Those and `kind`. */
extern const lm_option lm_policy_options[];

/* Frames are compared at this size, at which a hand's sway is no change. */
enum { LM_GLIMPSE_SIDE = 16, LM_GLIMPSE_VALUES = 3 * LM_GLIMPSE_SIDE * LM_GLIMPSE_SIDE };

typedef struct {
    float exposure; /* 0 if there is no frame */
    float linear[LM_GLIMPSE_VALUES];
} lm_glimpse;

typedef struct {
    lm_policy_settings settings;
    bool started, streaming, changed, waiting;
    bool first_window; /* since the timer was set, so that there is nothing to compare with */
    bool alerted;      /* the front frame has changed since the back camera was on */
    double time, interval, due, opened, moved;
    lm_vec3 spin;
    /* Of each camera: its last frame, and the one that later ones are compared with. */
    lm_glimpse latest[2], earlier[2];
} lm_policy;

/* The error starts with the key at fault. */
lm_status lm_policy_check(const lm_policy_settings *settings, lm_error *err) LM_CHECKED;
void lm_policy_start(lm_policy *policy, const lm_policy_settings *settings);
/* Whether the camera is on from `time`, in seconds, until the next call. `gyroscope` has the
 * readings since the last, evenly spaced, as rows of x y z in radians a second. */
bool lm_policy_decide(lm_policy *policy, double time, const float *gyroscope, int readings);
/* The front frame comes before each decision, and the back frame after one that asks for it. Any
 * other is ignored. `glimpse` starts zeroed, and saves policies that share a frame some work. Of
 * the frame's camera only the size is used. */
lm_status lm_policy_show(lm_policy *policy, int camera, const lm_taken *frame, lm_glimpse *glimpse,
                         lm_error *err) LM_CHECKED;

#endif

/* Playing policies on a log: when each has the camera on, and how good its map then is. */
#ifndef LM_GEN_PHONE_POLICY_TRIAL_H
#define LM_GEN_PHONE_POLICY_TRIAL_H

#include "core/metrics.h"
#include "gen/phone/policy.h"
#include "gen/phone/policy_log.h"

enum { LM_MAX_ENTRANTS = 32 };

typedef struct {
    lm_policy_settings settings;
    /* For a timer: the earlier entrant whose camera time it is to have, or 0. Its interval is
     * then found: the longest that gives it no less. */
    int equal_to;
    uint8_t *on; /* at each of the log's moments */
    double camera_seconds;
    /* Each sequence's mean squared error in 8-bit sRGB, by solid angle, with what is unseen filled
     * by the mean of what is seen. LM_SEEN is where the first entrant has seen. */
    double (*errors)[LM_REGIONS];
} lm_entrant;

/* The first entrant must be always on: a log with no truth is scored against its map. Start it
 * zeroed but for the first group and the entrants' settings, and free it even if it fails. */
typedef struct {
    const lm_policy_log *log;
    int threads, count;
    lm_entrant entrants[LM_MAX_ENTRANTS];

    double *times; /* of each moment */
    double seconds;
} lm_policy_trial;

lm_status lm_policy_trial_run(lm_policy_trial *trial, lm_error *err) LM_CHECKED;
void lm_policy_trial_free(lm_policy_trial *trial);
/* When moment `index` ends: at the next one, or for the last as long after as the one before. */
double lm_policy_trial_end(const lm_policy_trial *trial, const lm_log_sequence *sequence,
                           int index);

#endif

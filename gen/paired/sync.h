/* Brings a recording's two cameras into step, and pairs their frames. */
#ifndef LM_GEN_PAIRED_SYNC_H
#define LM_GEN_PAIRED_SYNC_H

#include "core/progress.h"
#include "gen/paired/footage.h"
#include "gen/paired/settings.h"

/* The head-worn clock's time t is the frontal clock's offset + t (1 + drift / 1,000,000). Values
 * are rounded, so that they survive JSON. */
typedef struct {
    double offset, drift;
    double agreement; /* 0 if the offset was given */
} lm_sync;

/* Of long videos it decodes only the start, as far as it must, and a little at the end. Where the
 * match is doubtful it fails, and says why. */
lm_status lm_sync_find(const lm_footage *footage, const lm_sync_settings *settings, int threads,
                       const lm_progress *progress, lm_sync *sync, lm_error *err) LM_CHECKED;

static inline double lm_sync_frontal_time(const lm_sync *sync, double ego) {
    return sync->offset + ego * (1 + sync->drift * 1e-6);
}
static inline double lm_sync_ego_time(const lm_sync *sync, double frontal) {
    return (frontal - sync->offset) / (1 + sync->drift * 1e-6);
}

#endif

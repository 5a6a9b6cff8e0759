/* A recording that is ready to be cropped: its footage, its track, and which frames go together. */
#ifndef LM_GEN_PAIRED_RECORDING_H
#define LM_GEN_PAIRED_RECORDING_H

#include "core/camera.h"
#include "gen/paired/files.h"
#include "gen/paired/sync.h"
#include "gen/paired/track.h"

typedef struct {
    int32_t frames[2]; /* by lm_reel_kind */
    int32_t step;      /* rises by 1, and by more where something was left out */
} lm_frame_pair;

/* Where a recording comes from. */
typedef struct {
    const char *file; /* of the recording, or of the panorama that one is simulated under */
    int frames;       /* to simulate; 0 for a real recording */
    int64_t seed;
    const lm_face_model *model;
    int threads;
} lm_recording_origin;

/* Stays where it was opened. Start it zeroed, and free it even if a call fails. */
typedef struct {
    lm_hash hash;
    lm_recording_settings settings;
    lm_recording_files files;
    lm_footage footage;
    lm_track track;   /* zeroed if there are no landmarks */
    lm_camera camera; /* the frontal one */
    lm_sync sync;
    int pair_count, unpaired, faceless; /* the last two count frames that were left out */
    lm_frame_pair *pairs;
} lm_recording;

/* The three steps of opening one. The first only finds its hash and settings. */
lm_status lm_recording_identify(const lm_recording_origin *origin,
                                const lm_paired_settings *settings, lm_recording *recording,
                                lm_error *err) LM_CHECKED;
lm_status lm_recording_open(const lm_recording_origin *origin, const lm_paired_settings *settings,
                            lm_recording *recording, lm_error *err) LM_CHECKED;
/* Once `sync` is set. */
lm_status lm_recording_pair(const lm_sync_settings *settings, lm_recording *recording,
                            lm_error *err) LM_CHECKED;
void lm_recording_free(lm_recording *recording);

/* The crop of one frame of either camera. */
lm_crop_box lm_recording_box(const lm_recording *recording, lm_reel_kind kind, int frame,
                             lm_size crop);
/* Whether the frontal frames carry their own matte. */
bool lm_recording_has_alpha(const lm_recording *recording);
/* Refuses what is wrong whatever the footage, and reads the offset: NaN if it is to be found. */
lm_status lm_recording_settings_check(const lm_recording_settings *settings, double *offset,
                                      lm_error *err) LM_CHECKED;

#endif

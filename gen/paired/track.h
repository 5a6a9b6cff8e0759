/* From a face's landmarks to a steady crop. */
#ifndef LM_GEN_PAIRED_TRACK_H
#define LM_GEN_PAIRED_TRACK_H

#include "formats/landmarks.h"
#include "gen/paired/footage.h"
#include "gen/paired/settings.h"

typedef enum { LM_FACE_LOST, LM_FACE_BRIDGED, LM_FACE_SEEN } lm_face_presence;

/* One of each for every frontal frame. Start it zeroed, and free it even if a call fails. */
typedef struct {
    uint8_t *presence;
    lm_crop_box *boxes; /* of the crop's shape */
} lm_track;

/* Fills in the footage's landmarks where they are bridged. */
lm_status lm_track_follow(lm_footage *footage, const lm_crop_settings *settings, lm_track *track,
                          lm_error *err) LM_CHECKED;
void lm_track_free(lm_track *track);
/* A frame's landmarks, averaged over time with a standard deviation of `seconds`. */
void lm_track_landmarks(const lm_track *track, const lm_footage *footage, int frame, double seconds,
                        lm_landmark out[LM_FOOTAGE_LANDMARKS]);

/* The user's box, widened about its centre to the shape of `crop`; or if that is zeroed, the
 * largest such box in the middle of the frame. */
lm_crop_box lm_crop_box_shaped(lm_crop_box box, lm_size frame, lm_size crop);

#endif

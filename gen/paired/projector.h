/* Plays one block of a recording: of each reel, only the window that its crops need. */
#ifndef LM_GEN_PAIRED_PROJECTOR_H
#define LM_GEN_PAIRED_PROJECTOR_H

#include <pthread.h>

#include "gen/paired/blocks.h"
#include "gen/paired/crop.h"
#include "gen/paired/reel.h"

/* Keeps the recording that was opened last, since all its blocks need it, and replay asks for it
 * once a shard. Any thread may use it. Set the first three members and zero the rest. */
typedef struct {
    const lm_paired_settings *settings;
    const lm_face_model *model;
    pthread_mutex_t lock;
    struct lm_lent_recording *last;
} lm_recording_rack;

void lm_recording_rack_free(lm_recording_rack *rack);

typedef struct {
    struct lm_lent_recording *lent;
    const lm_recording *recording;
    lm_frame_block block;
    lm_reel_reader readers[LM_REELS];
    pthread_mutex_t lock; /* guards those that read videos */
    uint8_t *plate;       /* its planes in the frontal window; NULL if it is not used */
    lm_planes plate_layout;
    uint8_t *matte; /* the planes of one that serves every frame */
} lm_projector;

/* The recording must still be as it was planned. Free `*projector` even if this fails. */
lm_status lm_projector_create(lm_recording_rack *rack, const lm_source *source, int threads,
                              lm_projector **projector, lm_error *err) LM_CHECKED;
void lm_projector_free(lm_projector *projector);

/* The frames of one sample. */
typedef struct {
    lm_frame_pair pair;
    lm_frame_part parts[LM_REELS]; /* the matte's has no codes if it is not used */
} lm_paired_frames;

/* One thread's memory for frames. Start it zeroed. */
typedef struct {
    uint8_t *bytes;
    size_t capacity;
} lm_frame_tray;

/* Gives `run->count` samples' frames, which borrow from the tray and the projector. It calls
 * `run->fetched` as soon as it needs the videos no more. */
lm_status lm_projector_fetch(lm_projector *projector, lm_run *run, lm_frame_tray *tray,
                             lm_paired_frames *frames, lm_error *err) LM_CHECKED;
/* A frontal box, in the pixels of a matte of another size. */
lm_crop_box lm_projector_matte_box(const lm_projector *projector, lm_crop_box box);

#endif

/* Reads one window of a reel's frames as planes, whether they come from a video or from `read`. */
#ifndef LM_GEN_PAIRED_REEL_H
#define LM_GEN_PAIRED_REEL_H

#include "formats/video.h"
#include "gen/paired/footage.h"

/* Borrows the footage. Zeroed reads nothing, and may be freed. */
typedef struct {
    const lm_footage *footage;
    lm_reel_kind kind;
    lm_planes planes;
    lm_window window;
    size_t bytes; /* of one frame's planes */
    lm_video_reader video;
} lm_reel_reader;

/* `window` is as in lm_video_reader, and so are `sampled` and `threads`. */
lm_reel_reader lm_reel_reader_of(const lm_footage *footage, lm_reel_kind kind, lm_window window,
                                 bool sampled, int threads);
/* A video is for one thread at a time. Other reels are for any number. */
lm_status lm_reel_read(lm_reel_reader *reader, int frame, uint8_t *planes,
                       lm_error *err) LM_CHECKED;
void lm_reel_reader_free(lm_reel_reader *reader);

/* The layout of a picture with so many channels, and its window in that layout. */
lm_planes lm_reel_planes(int channels);
void lm_reel_separate(const uint8_t *codes, int channels, lm_size size, lm_window window,
                      uint8_t *planes);

/* The median time from one frame to the next. */
double lm_reel_period(const lm_reel *reel);
/* The frame whose time is nearest. */
int lm_reel_nearest(const lm_reel *reel, double time);

#endif

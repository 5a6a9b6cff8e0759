/* One person's recording, as the paired recipe asks for it. Files and the simulator both provide
 * it, and from here on they are treated alike: synchronised, cropped, cut out and posed.
 *
 * Frames are upright, top row first. Places are in pixels of a whole frame, with the centre of the
 * first pixel at (1/2, 1/2), as in core/camera.h. */
#ifndef LM_GEN_PAIRED_FOOTAGE_H
#define LM_GEN_PAIRED_FOOTAGE_H

#include "core/image.h"

/* The matte, if there is one, has the frontal camera's frames, or a single one for all. */
typedef enum { LM_REEL_EGO, LM_REEL_FRONT, LM_REEL_MATTE, LM_REELS } lm_reel_kind;

enum { LM_FOOTAGE_LANDMARKS = 68 };

typedef struct {
    int frames; /* 0 if there is no such reel */
    lm_size size;
    int channels;           /* of what `read` gives: 1, 3, or 4 where straight alpha is the matte */
    double *times;          /* of each frame, rising, in seconds since this camera's first */
    struct lm_video *video; /* if it is set, frames come from it in order, and not from `read` */
} lm_reel;

/* Owns its arrays, videos and context. Start it zeroed, and free it even if a call fails. */
typedef struct {
    lm_reel reels[LM_REELS];
    /* NULL, or x and y in each frontal frame, in iBUG's order; NaN where the face was lost. */
    float (*landmarks)[LM_FOOTAGE_LANDMARKS][2];
    uint8_t *plate; /* NULL, or the frontal view with nobody in it: RGB sRGB codes, lm_alloc'd */
    double focal_length; /* of the frontal camera, in pixels; 0 if it is not known */

    /* Fills `codes`, which has slack, with one frame's interleaved 8-bit sRGB. Any number of
     * threads call it at once, for frames in any order. */
    lm_status (*read)(const void *context, lm_reel_kind reel, int frame, uint8_t *codes,
                      lm_error *err);
    void (*close)(void *context); /* may be NULL */
    void *context;
} lm_footage;

/* Sets a reel's `frames` and `times`. */
lm_status lm_reel_at_rate(lm_reel *reel, int frames, double rate, lm_error *err) LM_CHECKED;
void lm_footage_free(lm_footage *footage);

#endif

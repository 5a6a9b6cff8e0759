/* What the files of the mosaic share. */
#ifndef LM_GEN_PHONE_MOSAIC_STEPS_H
#define LM_GEN_PHONE_MOSAIC_STEPS_H

#include "gen/phone/mosaic.h"

/* Shares of a frame's `clip` between which a value turns from sound to clipped. */
#define LM_MOSAIC_SOUND 0.85f
#define LM_MOSAIC_CLIPPED 0.97f

/* Checks and reduces a photograph, and finds its corners. Free the frame even if this fails. */
lm_status lm_mosaic_frame_create(const lm_mosaic_photo *photo, int map_width,
                                 lm_mosaic_frame *frame, lm_error *err) LM_CHECKED;
void lm_mosaic_frame_free(lm_mosaic_frame *frame);

typedef struct {
    /* `scale` is the brightness of the map's unit beside the first frame's. */
    void (*paint)(const lm_mosaic_frame *frame, float scale, lm_image *sums, lm_image *sound);
    /* A row of RGB with slack as RGBA, not negative, raising `peak`. False if a value is wild. */
    bool (*widen)(const float *rgb, int width, bool mirrored, float *rgba, float *peak);
} lm_mosaic_kernels;
LM_DECLARE_KERNELS(lm_mosaic_kernels)

#endif

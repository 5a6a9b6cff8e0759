/* The virtual light stage: a figure, distant lamps and cameras, as a capture. */
#ifndef LM_RELIGHT_STAGE_STAGE_H
#define LM_RELIGHT_STAGE_STAGE_H

#include "core/progress.h"
#include "relight/capture.h"
#include "relight/stage/figure.h"

/* The defaults: lamps, pixels along a side, degrees of view, and rays a pixel. */
#define LM_STAGE_LAMPS 331
#define LM_STAGE_SIDE 512
#define LM_STAGE_FOV 30
#define LM_STAGE_SAMPLES 16

/* It borrows all that it points to. */
typedef struct {
    const lm_figure *figure;
    const char *person;
    int lamp_count;
    const lm_vec3 *lamps; /* unit vectors in the stage's frame; NULL spreads them evenly */
    int camera_count;
    lm_mat3 rotations[LM_MAX_VIEWS]; /* camera to stage */
    lm_size size;
    double fov; /* radians along the long side */
    int samples, threads;
} lm_stage;

/* `context` is the stage. Its figure must outlive the capture. */
lm_capture_opener lm_stage_view;
/* Writes every camera's capture as one pack. */
lm_status lm_stage_pack(lm_stage *stage, const char *path, const lm_progress *progress,
                        lm_error *err) LM_CHECKED;

#endif

/* Mattes from a backlit silhouette and the clean plate of the backlight, in linear light. Flicker,
 * shift, noise and spill are measured from the two frames; docs/matting.md says how. The matte has
 * one channel, lies in the silhouette's frame, and does not depend on the number of threads. */
#ifndef LM_MATTING_RATIO_H
#define LM_MATTING_RATIO_H

#include "formats/frame.h"
#include "matting/canvas.h"

/* Zeroed is the default. */
typedef struct {
    const lm_image *dark; /* the camera's frame with no light; may be NULL */
    int threads;
} lm_ratio_options;

/* What was found and corrected. */
typedef struct {
    double flicker[3];       /* the backlight in the silhouette, over that in the plate */
    double shift_x, shift_y; /* pixels right and down, from the plate to the silhouette */
    double too_dark;         /* the share of the plate that could not be divided by */
    double clipped;          /* the share of the frame that is clipped in a channel that was used */
    double noise;            /* the standard deviation of the bare ratio on the backing */
    double spill;            /* the light on the subject, as a share of the backlight */
    bool backing_seen;       /* if not, flicker and noise could not be measured */
} lm_ratio_report;

/* The inputs are grey or RGB, and of one size. `report` may be NULL. */
lm_status lm_matte_ratio(const lm_image *silhouette, const lm_image *plate,
                         const lm_ratio_options *options, lm_image *alpha, lm_ratio_report *report,
                         lm_error *err) LM_CHECKED;

typedef struct {
    const lm_frame *silhouette, *plate, *dark; /* the last may be NULL */
} lm_ratio_frames;

/* The same from frames, which need not be in memory, onto a new canvas of their size. */
lm_status lm_matte_ratio_frames(lm_ratio_frames frames, int threads, const lm_matte_canvas *matte,
                                lm_ratio_report *report, lm_error *err) LM_CHECKED;

#endif

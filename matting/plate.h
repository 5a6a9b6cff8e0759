/* Mattes from a photograph and a clean plate of any background, in linear light and with no trimap.
 * Movement, exposure, noise and the subject's shadow are measured from the two frames;
 * docs/plates.md says how. The bits do not depend on the number of threads. */
#ifndef LM_MATTING_PLATE_H
#define LM_MATTING_PLATE_H

#include "formats/frame.h"
#include "matting/closed_form.h"

enum { LM_PLATE_LEAST_SIDE = 16, LM_PLATE_MOST_PIXELS = 1 << 27 };

/* What was found and corrected. */
typedef struct {
    double gain[3];          /* the background in the image, over that in the plate */
    double shift_x, shift_y; /* pixels right and down at the centre, from the plate to the image */
    double roll, zoom;       /* radians clockwise, and a factor, likewise */
    double noise;   /* the standard deviation of their difference, over the background's mean */
    double subject; /* the share of the frame that the subject covers */
    double shadow;  /* the share of the background that it darkens by a tenth or more */
    lm_closed_form_report solver;
} lm_plate_report;

/* The share of the frame that is bare background, outside the shadow. */
static inline double lm_plate_matched(const lm_plate_report *report) {
    return (1 - report->subject) * (1 - report->shadow);
}

/* Start it zeroed, and free it even if matting fails. */
typedef struct {
    lm_image alpha;
    lm_image foreground; /* straight RGBA, black where alpha is 0; empty unless asked for */
    lm_plate_report report;
} lm_plate_matte;

/* The frames are of one size, and the matte lies in the image's. */
lm_status lm_matte_plate(const lm_frame *image, const lm_frame *plate, bool foreground, int threads,
                         lm_plate_matte *matte, lm_error *err) LM_CHECKED;
void lm_plate_matte_free(lm_plate_matte *matte);

#endif

/* Takes a known backing out of a photograph: alpha F = C - (1 - alpha) B, in linear light. */
#ifndef LM_MATTING_BACKING_H
#define LM_MATTING_BACKING_H

#include "formats/frame.h"

typedef struct {
    const lm_frame *image, *plate, *dark; /* with and without the subject; `dark` may be NULL */
    double shift_x, shift_y;              /* pixels, from the plate to the image */
} lm_take;

/* `foreground` is RGBA, with colour times alpha: the mean over `count` takes of one subject. Each
 * plate is first scaled, channel by channel, to match its image where alpha is 0. */
lm_status lm_backing_remove(const lm_take *takes, int count, const lm_image *alpha,
                            lm_image *foreground, lm_error *err) LM_CHECKED;

#endif

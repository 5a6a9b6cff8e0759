/* Smith and Blinn's matte from a still subject, lit alike, before two different known backings:
 * alpha = 1 - (C1 - C2).(B1 - B2) / |B1 - B2|^2, in linear light. */
#ifndef LM_MATTING_TRIANGULATE_H
#define LM_MATTING_TRIANGULATE_H

#include "matting/backing.h"
#include "matting/ratio.h"

/* `matte` is a new canvas of the frames' size. The takes' dark frames cancel, and their shifts are
 * not used. In `report`, which may be NULL, `too_dark` is the share of the frame where the backings
 * are too alike. */
lm_status lm_matte_triangulate(const lm_take takes[2], int threads, const lm_matte_canvas *matte,
                               lm_ratio_report *report, lm_error *err) LM_CHECKED;

#endif

/* Makes a silhouette and its plate equal wherever the backing is bare. */
#ifndef LM_MATTING_RATIO_BALANCE_H
#define LM_MATTING_RATIO_BALANCE_H

#include "matting/ratio_survey.h"

/* Finds the shift, the flicker and the channels' weights, and reports them and any clipping.
 * `survey` is left as one of the balanced pair. Refuses a black plate, and swapped frames. */
lm_status lm_ratio_balance(lm_ratio_frames frames, int threads, lm_pair *pair, lm_survey *survey,
                           lm_ratio_report *report, lm_error *err) LM_CHECKED;

#endif

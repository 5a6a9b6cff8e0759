/* The steps of a plate matte, in order. Each has a file of its own. */
#ifndef LM_MATTING_PLATE_STEPS_H
#define LM_MATTING_PLATE_STEPS_H

#include "matting/plate.h"
#include "matting/plate_field.h"

/* Moves the plate's pixels onto the image's, and reports how. */
lm_status lm_plate_align(lm_plate_pair *pair, lm_plate_report *report, lm_error *err) LM_CHECKED;

/* Makes the cells, brings the plate to the image's exposure, and measures the noise. */
lm_status lm_plate_survey(lm_plate_pair *pair, lm_plate_report *report, lm_error *err) LM_CHECKED;

/* Sets each cell of `inside` to 1 on the subject, and 0 on the background and in its shadow. */
lm_status lm_plate_outline(const lm_plate_pair *pair, uint8_t *inside, lm_error *err) LM_CHECKED;

/* Solves for alpha around the outline, and uses `inside` up. There the plate's pixels become what
 * lies behind the subject, shadow and all. */
lm_status lm_plate_refine(lm_plate_pair *pair, uint8_t *inside, lm_image *alpha,
                          lm_plate_report *report, lm_error *err) LM_CHECKED;

#endif

/* Mattes from a backlit silhouette and the clean plate of the backlight, in linear light. */
#ifndef LM_MATTING_RATIO_H
#define LM_MATTING_RATIO_H

#include "core/image.h"

/* Zeroed is the default. */
typedef struct {
    const lm_image *dark; /* the camera's frame with no light; may be NULL */
    int threads;
} lm_ratio_options;

/* What was found and corrected. */
typedef struct {
    double flicker[3];       /* the backlight in the silhouette, over that in the plate */
    double shift_x, shift_y; /* pixels */
    double too_dark;         /* the share of the plate that could not be divided by */
} lm_ratio_report;

/* The inputs are grey or RGB, and of one size. `alpha` has one channel. `report` may be NULL. */
lm_status lm_matte_ratio(const lm_image *silhouette, const lm_image *plate,
                         const lm_ratio_options *options, lm_image *alpha, lm_ratio_report *report,
                         lm_error *err) LM_CHECKED;

#endif

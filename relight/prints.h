/* A sitting as picture files. Float formats are linear; PNG and JPEG are metered on the subject and
 * rolled off softly. */
#ifndef LM_RELIGHT_PRINTS_H
#define LM_RELIGHT_PRINTS_H

#include "relight/sitting.h"

enum { LM_MAX_FRAMES = 3600 };

typedef struct {
    double exposure;                /* what radiance was multiplied by */
    double left_out[LM_MAX_FRAMES]; /* for each frame: the share of the light that no lamp stands
                                       for */
} lm_prints;

/* `stops` brightens the result. */
lm_status lm_print_still(const lm_sitting *sitting, const char *path, double stops,
                         lm_prints *prints, lm_error *err) LM_CHECKED;
/* One whole turn under one exposure. For "a.png" the frames are "a-0000.png" and on. */
lm_status lm_print_turntable(const lm_sitting *sitting, const char *path, int frames, double stops,
                             lm_prints *prints, lm_error *err) LM_CHECKED;

#endif

/* What a panorama looks like, whatever its size, exposure, white balance and tone curve. Turning or
 * mirroring it changes only the phases of its waves. */
#ifndef LM_SPLITS_FINGERPRINT_H
#define LM_SPLITS_FINGERPRINT_H

#include "formats/panorama.h"

/* Raise it when a fingerprint, or the way that two are compared, changes. */
#define LM_FINGERPRINT_VERSION 2

/* Rows run from 79 degrees above the horizon to 56 below, which leaves out a tripod or a logo. */
enum { LM_FINGERPRINT_ROWS = 24, LM_FINGERPRINT_WAVES = 16 };
/* Units of `detail`, and of a stop in `tones` and `flux`. */
enum { LM_DETAIL_STEPS = 10, LM_TONE_STEPS = 16, LM_FLUX_STEPS = 8 };

/* Plain bytes, with no padding. Zeroed is that of a sky that is the same all round. */
typedef struct {
    /* The cosines and sines of each row of the local contrast, from one cycle a turn upwards. */
    int8_t waves[LM_FINGERPRINT_ROWS][2][LM_FINGERPRINT_WAVES];
    /* By channel and relative to its level: each row's background, and the mean with its lights. */
    int8_t tones[LM_FINGERPRINT_ROWS][3], flux[3];
    /* About how many of the rows vary independently. The fewer, the likelier a chance match. */
    uint8_t detail;
} lm_fingerprint;

/* The result is the same on every processor. */
lm_status lm_fingerprint_take(const lm_panorama *panorama, lm_fingerprint *print,
                              lm_error *err) LM_CHECKED;

#endif

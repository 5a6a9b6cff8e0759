/* What a panorama looks like, whatever its size, exposure, white balance and tone curve; and how
 * alike two are at their best turn about the vertical, mirrored or not. */
#ifndef LM_SPLITS_FINGERPRINT_H
#define LM_SPLITS_FINGERPRINT_H

#include <stdbool.h>

#include "core/image.h"

/* Raise it when a fingerprint or a comparison changes. */
#define LM_FINGERPRINT_VERSION 1
enum { LM_FINGERPRINT_ROWS = 24, LM_FINGERPRINT_WAVES = 32 };

/* The Fourier series of each row of the panorama's local contrast. It is plain bytes, with no
 * padding. Zeroed is that of a featureless panorama, which is like no other. */
typedef struct {
    int8_t cosines[LM_FINGERPRINT_ROWS][LM_FINGERPRINT_WAVES];
    int8_t sines[LM_FINGERPRINT_ROWS][LM_FINGERPRINT_WAVES];
} lm_fingerprint;

/* `map` is a repaired RGB lat-long map of any size. The result is the same on every processor. */
lm_status lm_fingerprint_take(const lm_image *map, lm_fingerprint *print, lm_error *err) LM_CHECKED;

#endif

/* Trimaps: one channel, in which 0 is background, 1 is subject, and anything between is unknown. */
#ifndef LM_MATTING_TRIMAP_H
#define LM_MATTING_TRIMAP_H

#include "formats/picture.h"

#define LM_TRIMAP_UNKNOWN 0.5f

static inline bool lm_trimap_is_unknown(float value) {
    return (value > 0) & (value < 1);
}

/* Creates a trimap of 0, 0.5 and 1 from one as a person painted it, read as data; docs/trimaps.md
 * has the rules. `photograph`, linear and grey or RGB, may be NULL: it serves to recognise strokes
 * that were painted on it. */
lm_status lm_trimap_interpret(const lm_picture *painted, const lm_image *photograph,
                              lm_image *trimap, lm_error *err) LM_CHECKED;
/* The same from a file. Errors name it. */
lm_status lm_trimap_read(const char *path, const lm_image *photograph, lm_image *trimap,
                         lm_error *err) LM_CHECKED;

/* How far, in pixels, the outline of a mask of size `mask` may be from that of an image. */
double lm_trimap_band(lm_size mask, lm_size image);
/* Creates a trimap from a one-channel mask of 0 to 1, which is unknown within `band` pixels of the
 * mask's outline, and wherever the mask is unsure. */
lm_status lm_trimap_from_mask(const lm_image *mask, double band, lm_image *trimap,
                              lm_error *err) LM_CHECKED;

#endif

/* A picture as a panorama: checked, repaired, and reduced to the size that the work needs. */
#ifndef LM_FORMATS_PANORAMA_H
#define LM_FORMATS_PANORAMA_H

#include "core/repair.h"
#include "formats/picture.h"

typedef struct {
    /* RGB lat-long, finite and not negative. 2:1, but an odd width may be off by one. */
    lm_image radiance;
    /* One byte a texel of `radiance`: 0 where any part of it was filled in or had no finite value,
     * else 1. NULL if all are 1. */
    uint8_t *valid;
    lm_size original;
    lm_repairs repairs; /* in texels of the file */
    bool ldr;           /* the file holds integer codes */
} lm_panorama;

/* Zeroed is the default. */
typedef struct {
    int max_width;  /* a wider panorama is reduced to this; 0 for no limit */
    bool allow_ldr; /* accept integer files, whose light is clipped */
    int threads;    /* that may share the decoding; 0 is 1 */
} lm_panorama_options;

/* The size that a panorama has after reduction. */
lm_size lm_panorama_reduced_size(lm_size original, int max_width);

void lm_panorama_free(lm_panorama *panorama);
/* `options` may be NULL. Errors name the file. */
lm_status lm_panorama_read(const char *path, const lm_panorama_options *options,
                           lm_panorama *panorama, lm_error *err) LM_CHECKED;
/* The same from a file's bytes, which it releases as early as it can; `path` is for errors. */
lm_status lm_panorama_decode(lm_bytes *bytes, const char *path, const lm_panorama_options *options,
                             lm_panorama *panorama, lm_error *err) LM_CHECKED;
/* The same from an RGB picture, whose pixels it takes. Free `panorama` even if this fails. */
lm_status lm_panorama_adopt(lm_picture *picture, lm_panorama_options options, lm_panorama *panorama,
                            lm_error *err) LM_CHECKED;
/* Does what `max_width` would have, to a panorama that was read at its full size. */
lm_status lm_panorama_reduce(lm_panorama *panorama, int max_width, lm_error *err) LM_CHECKED;

#endif

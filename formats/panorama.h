/* A picture as a panorama: checked, repaired, and reduced to the size that the work needs. */
#ifndef LM_FORMATS_PANORAMA_H
#define LM_FORMATS_PANORAMA_H

#include "formats/picture.h"

/* Counts of texels in the file. */
typedef struct {
    int64_t nan, infinite, negative, hole;
} lm_repairs;

typedef struct {
    lm_image radiance; /* RGB lat-long, 2:1, finite and not negative */
    /* One byte a texel of `radiance`: 0 where any part of it was filled in or had no finite value,
     * else 1. NULL if all are 1. */
    uint8_t *valid;
    lm_size original;
    lm_repairs repairs;
} lm_panorama;

/* Zeroed is the default. */
typedef struct {
    int max_width;  /* a wider panorama is reduced to this; 0 for no limit */
    bool allow_ldr; /* accept integer files, whose light is clipped */
} lm_panorama_options;

void lm_panorama_free(lm_panorama *panorama);
/* `options` may be NULL. Errors name the file. */
lm_status lm_panorama_read(const char *path, const lm_panorama_options *options,
                           lm_panorama *panorama, lm_error *err) LM_CHECKED;

#endif

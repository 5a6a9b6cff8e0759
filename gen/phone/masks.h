/* Masks from a folder of PNGs, which stand in for a rig's cameras. White is seen. */
#ifndef LM_GEN_PHONE_MASKS_H
#define LM_GEN_PHONE_MASKS_H

#include "core/hash.h"
#include "core/image.h"

enum { LM_MAX_MASKS = 100000 };

typedef struct {
    lm_size size;
    int count;     /* in the byte order of their names */
    uint8_t *bits; /* one a texel */
    lm_hash hash;  /* of all the bits */
} lm_masks;

/* Each is resized to `size`. */
lm_status lm_masks_read(const char *folder, lm_size size, lm_masks *masks,
                        lm_error *err) LM_CHECKED;
/* Writes 1 or 0 for each texel. */
void lm_masks_get(const lm_masks *masks, int index, uint8_t *mask);
void lm_masks_free(lm_masks *masks);

#endif

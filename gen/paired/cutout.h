/* Turns a crop's background black. Pictures are three planes of sRGB codes, as from lm_crop_colour.
 * A clean plate here is keyed in a fraction of a millisecond; matting/plate.h gives finer mattes.
 */
#ifndef LM_GEN_PAIRED_CUTOUT_H
#define LM_GEN_PAIRED_CUTOUT_H

#include "core/image.h"

enum { LM_CUTOUT_STEPS = 4096 };

/* One thread's memory. Start it zeroed, and free it even if a call fails. */
typedef struct {
    lm_size size;
    uint8_t *planes; /* to work in */
    int32_t *seeds;
    float linear[256];
    uint8_t codes[LM_CUTOUT_STEPS + 1];
} lm_cutout;

lm_status lm_cutout_create(lm_cutout *cutout, lm_size size, lm_error *err) LM_CHECKED;
void lm_cutout_free(lm_cutout *cutout);

/* The plate as this picture's exposure would show it: its codes times these, in 128ths. */
typedef struct {
    const uint8_t *planes; /* NULL if there is no plate */
    int gains[3];
} lm_lit_plate;

lm_lit_plate lm_cutout_light(const lm_cutout *cutout, const uint8_t *picture, const uint8_t *plate);
/* The matte of all that differs from the plate by more than `threshold`, without holes or specks.
 */
void lm_cutout_key(lm_cutout *cutout, const uint8_t *picture, const lm_lit_plate *plate,
                   int threshold, uint8_t *alpha);
/* Interleaved codes of the subject over black, mixed in linear light. With a plate, the light that
 * came through the matte's edge is taken out. */
void lm_cutout_apply(const lm_cutout *cutout, const uint8_t *picture, const lm_lit_plate *plate,
                     const uint8_t *alpha, uint8_t *pixels);

#endif

/* What a matting network is given in place of the true matte, made from it. */
#ifndef LM_MATTING_GUIDES_H
#define LM_MATTING_GUIDES_H

#include "core/image.h"
#include "core/random.h"

/* 0 and 255 where every pixel within `radius`, which is under 255, is wholly background or wholly
 * foreground; 128 elsewhere. `scratch` holds two bytes a pixel. */
void lm_guide_trimap(const uint16_t *alpha, lm_size size, int radius, uint8_t *scratch,
                     uint8_t *trimap);

/* A small mask, 0 to 255, with a segmenter's faults: its outline wanders, swells and shrinks, wisps
 * of hair are lost, and now and then a patch by the outline is wrongly taken or left. `errors`
 * scales them; at 0 only the wisps go. `scratch` holds a float for each of its pixels. */
void lm_guide_coarse(const uint16_t *alpha, lm_size size, lm_size small, double errors,
                     lm_random random, float *scratch, uint8_t *coarse);

#endif

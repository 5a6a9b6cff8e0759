/* JPEG as a step of a camera. Files go through formats/picture.h. */
#ifndef LM_FORMATS_JPEG_H
#define LM_FORMATS_JPEG_H

#include "core/image.h"

/* Compresses RGB codes as phones do, with colour at half resolution, and decodes them in place. */
lm_status lm_jpeg_degrade(uint8_t *codes, lm_size size, int quality, lm_error *err) LM_CHECKED;

#endif

/* A matte or a mask, however it was saved: grey, colour, a cut-out, or labels of 0 and 1. */
#ifndef LM_FORMATS_MATTE_H
#define LM_FORMATS_MATTE_H

#include "formats/picture.h"

/* Whether it has an alpha channel that is anywhere below 1. */
bool lm_picture_uses_alpha(const lm_picture *picture);
/* Creates one channel of 0 to 1 from a picture that was read as data: its alpha if it uses one, and
 * else its brightest channel. It may take the picture's pixels. */
lm_status lm_picture_take_matte(lm_picture *picture, lm_image *alpha, lm_error *err) LM_CHECKED;
lm_status lm_matte_read(const char *path, int threads, lm_image *alpha, lm_error *err) LM_CHECKED;

#endif

/* Images on their way into and out of the public API. */
#ifndef LM_API_IMAGES_H
#define LM_API_IMAGES_H

#include "api/call.h"
#include "formats/panorama.h"

/* A repaired copy, no wider than `max_width` unless that is 0. */
lm_status lm_api_take_panorama(const lightmill_image *image, int max_width, lm_panorama *panorama,
                               lm_error *err) LM_CHECKED;
/* Hands the pixels over to the caller. */
lm_status lm_api_give_image(lm_image *image, lightmill_image *out, lm_error *err) LM_CHECKED;

#endif

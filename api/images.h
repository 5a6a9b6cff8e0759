/* Images on their way into and out of the public API. */
#ifndef LM_API_IMAGES_H
#define LM_API_IMAGES_H

#include "api/call.h"
#include "formats/arrays.h"

/* It borrows the pixels. */
lm_status lm_api_take_array(const lightmill_image *image, lm_array *array,
                            lm_error *err) LM_CHECKED;
/* A copy of the values as they are, negative ones too. */
lm_status lm_api_take_copy(const lightmill_image *image, lm_image *copy, lm_error *err) LM_CHECKED;
/* Hands the pixels over to the caller. */
lm_status lm_api_give_image(lm_image *image, lightmill_image *out, lm_error *err) LM_CHECKED;

#endif

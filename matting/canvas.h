/* A matte in the making: rows arrive in any order, and then their holes are closed. */
#ifndef LM_MATTING_CANVAS_H
#define LM_MATTING_CANVAS_H

#include <stdbool.h>

#include "core/image.h"

typedef struct {
    lm_size size;
    lm_image alpha;  /* the matte, or else empty */
    uint16_t *codes; /* the matte in 16 bits, or else NULL */
    uint8_t *holes;
} lm_matte_canvas;

/* Choose `codes` for a matte that only goes to a 16-bit file: it touches a third of the memory. A
 * canvas must be freed even if this fails. */
lm_status lm_matte_canvas_create(lm_matte_canvas *canvas, lm_size size, bool codes,
                                 lm_error *err) LM_CHECKED;
void lm_matte_canvas_free(lm_matte_canvas *canvas);

/* Stores part of a row, from 0 to 1 or NaN for a hole, and gives the number of holes in it. */
int lm_matte_canvas_put(const lm_matte_canvas *canvas, int x, int y, int count,
                        const float *values);
/* Gives each of `holes` pixels the mean of its known neighbours, from the rim of a hole inwards, so
 * a hole in a solid region becomes exactly solid. */
lm_status lm_matte_canvas_fill(const lm_matte_canvas *canvas, size_t holes,
                               lm_error *err) LM_CHECKED;

#endif

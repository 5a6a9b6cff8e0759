/* What `lightmill convert` does to a picture between reading and writing it. */
#ifndef LM_FORMATS_CONVERSION_H
#define LM_FORMATS_CONVERSION_H

#include "core/layout.h"
#include "core/repair.h"
#include "formats/picture.h"

typedef struct {
    const lm_layout *from; /* NULL: lat-long, for which a panorama must be 2:1 */
    const lm_layout *to;   /* NULL: lat-long, or flat if nothing says that it is a panorama */
    lm_size size;          /* zeroed: the matching size */
    bool data;             /* the values are not light: any sign is sound, and alpha is a channel */
    int threads;
} lm_reshaping;

/* Gives a picture another layout or size. Faults that resampling would spread are mended first, and
 * counted. With neither layout nor size the picture is left exactly as it is. */
lm_status lm_picture_reshape(lm_picture *picture, const lm_reshaping *how, lm_repairs *repairs,
                             lm_error *err) LM_CHECKED;
/* Multiplies or divides colour by alpha, if it is not yet as wanted. Where alpha is 0, dividing
 * leaves the colour. */
void lm_picture_premultiply(lm_picture *picture, bool premultiplied);

#endif

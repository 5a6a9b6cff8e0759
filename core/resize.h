/* Resizing. Every new pixel is an average with positive weights, so nothing rings around a sun, an
 * even image stays even, and the total of light is kept. Up to four channels. */
#ifndef LM_CORE_RESIZE_H
#define LM_CORE_RESIZE_H

#include "core/array.h"

/* `size`, reduced if need be so that no side is above `longest`. */
lm_size lm_size_within(lm_size size, int longest);

/* A flat picture. */
lm_status lm_resize(const lm_image *image, lm_size size, lm_image *out, lm_error *err) LM_CHECKED;
lm_status lm_resize_flat(const lm_array *image, lm_size size, lm_image *out,
                         lm_error *err) LM_CHECKED;
/* A lat-long map: wraps at the seam, and weighs rows by solid angle, so flux is kept. */
lm_status lm_resize_map(const lm_image *map, lm_size size, lm_image *out, lm_error *err) LM_CHECKED;
/* The same with sharp edges: each new texel is the mean of exactly the area that it covers. */
lm_status lm_resize_map_box(const lm_image *map, lm_size size, lm_image *out,
                            lm_error *err) LM_CHECKED;
/* Either of those two, on several threads. */
lm_status lm_resize_array(const lm_array *map, lm_size size, bool box, int threads, lm_image *out,
                          lm_error *err) LM_CHECKED;

#endif

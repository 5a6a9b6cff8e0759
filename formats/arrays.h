/* What the commands do to a picture, done to a caller's array without copying it.
 *
 * Repair needs a copy, and few pictures need repair. So the work is done on the array as it is, and
 * done again on a repaired copy only if a fault shows in the result or a tripod hole may. */
#ifndef LM_FORMATS_ARRAYS_H
#define LM_FORMATS_ARRAYS_H

#include "core/crop.h"
#include "formats/conversion.h"
#include "formats/panorama.h"

/* An array that is not `light` is not repaired. */
lm_status lm_array_crop(const lm_array *panorama, const lm_framing *framing, lm_image *view,
                        lm_error *err) LM_CHECKED;
/* Every channel is treated alike, as suits premultiplied alpha. A zeroed `size` matches the
 * input's.
 */
lm_status lm_array_convert(const lm_array *image, lm_layout from, lm_layout to, lm_size size,
                           int threads, lm_image *out, lm_error *err) LM_CHECKED;
/* An RGB array as a panorama. If it is wider than `box`, and that is not zeroed, it is reduced to
 * that by lm_resize_map_box. Free `panorama` even if this fails. */
lm_status lm_array_panorama(const lm_array *image, lm_size box, int threads, lm_panorama *panorama,
                            lm_error *err) LM_CHECKED;

#endif

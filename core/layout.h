/* The ways of laying the whole sphere out in an image, and conversion between them. Each is centred
 * on -Z, with +X to the right and +Y up, as in skylibs.
 *
 * A new pixel is the mean, over its solid angle, of the bilinearly interpolated source. So nothing
 * shifts, rings or shows a seam, and flux is kept. Pixels that show no direction are 0. */
#ifndef LM_CORE_LAYOUT_H
#define LM_CORE_LAYOUT_H

#include "core/array.h"
#include "core/cube.h"

typedef enum {
    LM_LAYOUT_LATLONG,
    LM_LAYOUT_CUBE,        /* a cross, upright or level as the image's shape says */
    LM_LAYOUT_ANGULAR,     /* a disc whose radius grows evenly with the angle from -Z */
    LM_LAYOUT_MIRROR_BALL, /* a disc whose radius is the sine of half that angle */
} lm_layout;

/* By its name here or in other tools. An unknown name is bad usage. */
lm_status lm_layout_named(const char *name, lm_layout *layout, lm_error *err) LM_CHECKED;
/* Refuses, as bad data, a size of the wrong shape. A lat-long map may have any. */
lm_status lm_layout_check_size(lm_layout layout, lm_size size, lm_error *err) LM_CHECKED;
/* The size in layout `to` that goes with `size` in layout `from`: a 4Nx2N map has cube faces of N
 * and discs of 2N. */
lm_size lm_layout_matching_size(lm_layout from, lm_size size, lm_layout to);

/* `image` has up to four channels of finite values. It may be `out` itself, and is then released
 * early, which saves memory. The result does not depend on `threads`. */
lm_status lm_layout_convert(const lm_image *image, lm_layout from, lm_layout to, lm_size size,
                            int threads, lm_image *out, lm_error *err) LM_CHECKED;
lm_status lm_layout_convert_array(const lm_array *image, lm_layout from, lm_layout to, lm_size size,
                                  int threads, lm_image *out, lm_error *err) LM_CHECKED;
/* The lat-long map of matching size, from a cube in any arrangement that `image` fits. */
lm_status lm_layout_unfold(const lm_image *image, const lm_cube *cube, lm_image *out,
                           lm_error *err) LM_CHECKED;

#endif

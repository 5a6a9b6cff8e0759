/* Linear colour in other primaries, brought to Rec. 709. Colours outside its gamut come out with
 * negative components. */
#ifndef LM_CORE_PRIMARIES_H
#define LM_CORE_PRIMARIES_H

#include "core/geometry.h"
#include "core/image.h"

/* CIE x and y of red, green, blue and white. */
typedef struct {
    double xy[4][2];
} lm_primaries;

/* Channels that hold X, Y and Z. */
extern const lm_primaries lm_primaries_xyz;

/* White is adapted to D65 by the Bradford transform, so grey stays grey. XYZ has no white of its
 * own and is not adapted. Primaries that describe no colour space, such as zeros, give the
 * identity. */
lm_mat3 lm_primaries_matrix(const lm_primaries *primaries);

/* Applies such a matrix to an RGB or RGBA image. Grey images are left alone, and so is any image
 * if the matrix is the identity to within the rounding of a file's tags. */
void lm_primaries_convert(const lm_mat3 *matrix, lm_image *image);

#endif

/* Small EXR files, for images that come by the hundred: compressed half floats. */
#ifndef LM_FORMATS_EXR_HALF_H
#define LM_FORMATS_EXR_HALF_H

#include "core/image.h"

/* Writes an RGB image, whose values are under 65504, straight to a new file. */
lm_status lm_exr_create_half(const char *path, const lm_image *image, lm_error *err) LM_CHECKED;

#endif

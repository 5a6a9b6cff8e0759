/* The seam between the C side of EXR and OpenEXR, which only C++ can call. */
#ifndef LM_FORMATS_EXR_H
#define LM_FORMATS_EXR_H

#include "core/primaries.h"
#include "formats/codec.h"

typedef struct {
    lm_primaries primaries; /* zeroed if the file names none */
    enum { LM_EXR_FLAT, LM_EXR_LATLONG, LM_EXR_CUBE } map;
} lm_exr_tags;

/* The colour of the best part and layer as it is stored: the display window, or an environment
 * map's data window, which is what defines it. */
lm_status lm_exr_read_pixels(const lm_bytes *file, const lm_read_options *options, lm_image *image,
                             lm_exr_tags *tags, lm_error *err) LM_CHECKED;

#endif

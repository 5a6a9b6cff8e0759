/* What a JPEG's Exif block says of the camera that took it. */
#ifndef LM_FORMATS_EXIF_H
#define LM_FORMATS_EXIF_H

#include "formats/file.h"

/* Each is 0 where the file does not say. */
typedef struct {
    double exposure;   /* seconds x ISO / aperture squared */
    double focal_35mm; /* millimetres on a 36x24 frame */
} lm_exif;

lm_exif lm_exif_of(const lm_bytes *file);

#endif

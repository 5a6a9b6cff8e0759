/* Photometric stereo: a subject's diffuse colour and normals from its one-light images. Shadows and
 * highlights are weighed out, and memory does not grow with the number of lamps. */
#ifndef LM_RELIGHT_PHOTOMETRIC_H
#define LM_RELIGHT_PHOTOMETRIC_H

#include "core/progress.h"
#include "relight/capture.h"

/* Both are as lm_view has them. Where too few lamps reach, the normal faces the camera. Free them
 * even if it fails. */
lm_status lm_photometric_stereo(const lm_capture *capture, int threads, const lm_progress *progress,
                                lm_image *albedo, lm_image *normals, lm_error *err) LM_CHECKED;

#endif

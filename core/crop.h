/* One view of a panorama, filtered as a corpus's views are. */
#ifndef LM_CORE_CROP_H
#define LM_CORE_CROP_H

#include "core/camera.h"

/* `rotation` is camera to panorama. `source_width` is the panorama's before any reduction. */
lm_status lm_crop(const lm_image *panorama, int source_width, const lm_camera *camera,
                  const lm_mat3 *rotation, lm_image *view, lm_error *err) LM_CHECKED;

#endif

#include "core/crop.h"

#include "core/pyramid.h"

lm_status lm_crop(const lm_image *panorama, int source_width, const lm_camera *camera,
                  const lm_mat3 *rotation, lm_image *view, lm_error *err) {
    lm_footprints footprints = {0};
    lm_camera_footprints(camera, &footprints);
    LM_AUTO(lm_pyramid) pyramid = {0};
    LM_TRY(lm_pyramid_build(panorama, source_width, footprints, &pyramid, err));
    LM_TRY(lm_image_create(view, camera->size.width, camera->size.height, 3, err));
    lm_pyramid_view(&pyramid, camera, rotation, (float[]){1, 1, 1}, view->pixels);
    return LM_OK;
}

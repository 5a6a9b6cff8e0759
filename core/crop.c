#include "core/crop.h"

#include "core/sphere.h"

lm_status lm_crop(const lm_array *panorama, const lm_framing *framing, lm_image *view,
                  lm_error *err) {
    enum { BAND = 32 };
    const lm_size size = framing->camera.size;
    LM_TRY(lm_image_create(view, size.width, size.height, panorama->channels, err));
    const lm_crop_kernels *kernels = lm_crop_kernels_get();
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(LM_CLAMP(framing->threads, 1, (size.height + BAND - 1) / BAND))
    for (int top = 0; top < size.height; top += BAND)
        kernels->draw(panorama, framing, top, LM_MIN(top + BAND, size.height), view);
    lm_camera_blank(&framing->camera, view);
    return LM_OK;
}

int lm_crop_lowest_row(const lm_array *panorama, const lm_framing *framing) {
    const lm_camera *camera = &framing->camera;
    double u, v;
    lm_sphere_locate(lm_mat3_apply(&framing->rotation, (lm_vec3){0, 0, -1}), &u, &v);
    /* The view lies in a cone about its axis. Boxes overhang it by under a pixel and two texels. */
    double cone =
        lm_vec3_angle(lm_camera_ray(camera, -1, -1), (lm_vec3){0, 0, -1}) + 1 / camera->fy;
    return (int)fmin((v + cone / LM_PI) * panorama->height + 2, panorama->height - 1);
}

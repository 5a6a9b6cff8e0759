/* The public functions on images. Inputs are copied, since kernels need slack and repair works in
 * place. */
#include "api/images.h"

#include <string.h>

#include "core/crop.h"
#include "core/harmonics.h"
#include "core/lights.h"
#include "core/pyramid.h"
#include "formats/conversion.h"

_Static_assert((int)LIGHTMILL_MAX_LIGHTS == (int)LM_MAX_LIGHTS, "the two limits must agree");

static lm_status take_image(const lightmill_image *image, lm_picture *picture, lm_error *err) {
    LM_REQUIRE(image, err);
    LM_REQUIRE(image->pixels, err);
    if (image->channels < 1 || image->channels > 4)
        return LM_FAIL(err, LM_BAD_USAGE, "an image has 1 to 4 channels, not %d", image->channels);
    lm_image borrowed = {image->width, image->height, image->channels, image->pixels};
    return lm_image_copy(&borrowed, &picture->image, err);
}

lm_status lm_api_take_panorama(const lightmill_image *image, int max_width, lm_panorama *panorama,
                               lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(take_image(image, &picture, err));
    if (image->channels != 3)
        return LM_FAIL(err, LM_BAD_USAGE, "a panorama has 3 channels, not %d", image->channels);
    return lm_panorama_adopt(&picture, (lm_panorama_options){max_width}, panorama, err);
}

lm_status lm_api_give_image(lm_image *image, lightmill_image *out, lm_error *err) {
    LM_REQUIRE(out, err);
    lm_image taken = lm_image_take(image);
    *out = (lightmill_image){taken.width, taken.height, taken.channels, taken.pixels};
    return LM_OK;
}

void lightmill_image_free(lightmill_image *image) {
    free(image->pixels);
    *image = (lightmill_image){0};
}

static lm_status read_image(const char *path, lightmill_image *image, lm_error *err) {
    LM_REQUIRE(path, err);
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_read(path, &(lm_read_options){.rgb = true, .threads = lm_cpu_threads(0)},
                           &picture, err));
    return lm_api_give_image(&picture.image, image, err);
}

lightmill_status lightmill_image_read(const char *path, lightmill_image *image) {
    return lm_api_status(read_image(path, image, lm_api_error()));
}

static lm_status write_image(const char *path, const lightmill_image *image, lm_error *err) {
    LM_REQUIRE(path, err);
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(take_image(image, &picture, err));
    return lm_picture_write(path, &picture.image, NULL, err);
}

lightmill_status lightmill_image_write(const char *path, const lightmill_image *image) {
    return lm_api_status(write_image(path, image, lm_api_error()));
}

static lm_status crop(const lightmill_image *image, const lightmill_camera *camera,
                      lightmill_image *out, lm_error *err) {
    LM_REQUIRE(camera, err);
    if (lm_image_check_size(camera->width, camera->height, err) != LM_OK)
        return LM_BAD_USAGE;
    if (!(camera->fov >= 0.01 && camera->fov <= 179) ||
        !isfinite(camera->yaw + camera->pitch + camera->roll))
        return LM_FAIL(err, LM_BAD_USAGE, "a camera needs finite angles, and a fov of 0.01 to 179");
    lm_camera lens = lm_camera_pinhole((lm_size){camera->width, camera->height},
                                       camera->fov * LM_DEGREE, LM_LONG_SIDE);
    lm_mat3 rotation =
        lm_mat3_pose(camera->yaw * LM_DEGREE, camera->pitch * LM_DEGREE, camera->roll * LM_DEGREE);
    LM_AUTO(lm_panorama) panorama = {0};
    LM_AUTO(lm_image) view = {0};
    LM_TRY(lm_api_take_panorama(image, lm_pyramid_width(&lens), &panorama, err));
    LM_TRY(lm_crop(&panorama.radiance, panorama.original.width, &lens, &rotation, &view, err));
    return lm_api_give_image(&view, out, err);
}

lightmill_status lightmill_crop(const lightmill_image *panorama, const lightmill_camera *camera,
                                lightmill_image *view) {
    return lm_api_status(crop(panorama, camera, view, lm_api_error()));
}

static lm_status convert(const lightmill_image *image, const char *from, const char *to,
                         lm_size size, lightmill_image *out, lm_error *err) {
    LM_REQUIRE(from, err);
    LM_REQUIRE(to, err);
    lm_layout layouts[2];
    LM_TRY(lm_layout_named(from, &layouts[0], err));
    LM_TRY(lm_layout_named(to, &layouts[1], err));
    if ((size.width || size.height) && lm_image_check_size(size.width, size.height, err) != LM_OK)
        return LM_BAD_USAGE;
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(take_image(image, &picture, err));
    lm_reshaping how = {&layouts[0], &layouts[1], size, .threads = lm_cpu_threads(0)};
    LM_TRY(lm_picture_reshape(&picture, &how, &(lm_repairs){0}, err));
    return lm_api_give_image(&picture.image, out, err);
}

lightmill_status lightmill_convert(const lightmill_image *image, const char *from, const char *to,
                                   int width, int height, lightmill_image *converted) {
    return lm_api_status(
        convert(image, from, to, (lm_size){width, height}, converted, lm_api_error()));
}

static lm_status fit_lights(const lightmill_image *image, int most, lightmill_lighting *lighting,
                            lm_error *err) {
    LM_REQUIRE(lighting, err);
    if (most < 0 || most > LM_MAX_LIGHTS)
        return LM_FAIL(err, LM_BAD_USAGE, "ask for 0 to %d lights, not %d", LM_MAX_LIGHTS, most);
    LM_AUTO(lm_panorama) panorama = {0};
    lm_harmonics harmonics;
    lm_lights lights;
    LM_TRY(lm_api_take_panorama(image, 0, &panorama, err));
    LM_TRY(lm_harmonics_project(&panorama.radiance, &harmonics, err));
    LM_TRY(lm_lights_fit(&panorama.radiance, most, &lights, err));
    *lighting = (lightmill_lighting){.count = lights.count};
    memcpy(lighting->sh, harmonics.rgb, sizeof lighting->sh);
    memcpy(lighting->ambient, lights.ambient, sizeof lighting->ambient);
    for (int i = 0; i < lights.count; i++) {
        const lm_light *at = &lights.items[i];
        lighting->lights[i] = (lightmill_light){{at->direction.x, at->direction.y, at->direction.z},
                                                {at->flux[0], at->flux[1], at->flux[2]},
                                                at->radius};
    }
    return LM_OK;
}

lightmill_status lightmill_lights(const lightmill_image *panorama, int most,
                                  lightmill_lighting *lighting) {
    return lm_api_status(fit_lights(panorama, most, lighting, lm_api_error()));
}

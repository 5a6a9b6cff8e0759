/* The public functions on images. */
#include "api/images.h"

#include <string.h>

#include "core/harmonics.h"
#include "core/lights.h"

_Static_assert((int)LIGHTMILL_MAX_LIGHTS == (int)LM_MAX_LIGHTS, "the two limits must agree");
_Static_assert((int)LIGHTMILL_FLOAT16 == (int)LM_HALVES, "the two lists must agree");

lm_status lm_api_take_array(const lightmill_image *image, lm_array *array, lm_error *err) {
    LM_REQUIRE(image, err);
    LM_REQUIRE(image->pixels, err);
    if (image->channels < 1 || image->channels > 4)
        return LM_FAIL(err, LM_BAD_USAGE, "an image has 1 to 4 channels, not %d", image->channels);
    if ((unsigned)image->precision > LIGHTMILL_FLOAT16)
        return LM_FAIL(err, LM_BAD_USAGE, "%d is not a lightmill_precision", image->precision);
    LM_TRY(lm_image_check_size(image->width, image->height, err));
    lm_precision precision = (lm_precision)image->precision;
    ptrdiff_t size = lm_precision_size(precision), pixel = size * image->channels;
    const ptrdiff_t packed[] = {pixel * image->width, pixel, size};
    const ptrdiff_t *strides = image->strides ? image->strides : packed;
    *array = (lm_array){(const char *)image->pixels,
                        image->width,
                        image->height,
                        image->channels,
                        precision,
                        strides[0],
                        strides[1],
                        strides[2],
                        .light = !image->data};
    return LM_OK;
}

lm_status lm_api_take_copy(const lightmill_image *image, lm_image *copy, lm_error *err) {
    lm_array array;
    LM_TRY(lm_api_take_array(image, &array, err));
    array.light = false;
    return lm_array_copy(&array, copy, err);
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
    LM_AUTO(lm_image) copy = {0};
    LM_TRY(lm_api_take_copy(image, &copy, err));
    return lm_picture_write(path, &copy, &(lm_write_options){.data = image->data}, err);
}

lightmill_status lightmill_image_write(const char *path, const lightmill_image *image) {
    return lm_api_status(write_image(path, image, lm_api_error()));
}

static lm_status crop(const lightmill_image *image, const lightmill_camera *camera,
                      lightmill_image *out, lm_error *err) {
    LM_REQUIRE(camera, err);
    if (lm_image_check_size(camera->width, camera->height, err) != LM_OK)
        return LM_BAD_USAGE;
    if (!isfinite(camera->yaw + camera->pitch + camera->roll))
        return LM_FAIL(err, LM_BAD_USAGE, "a camera needs finite angles");
    int axis, kind;
    LM_TRY(lm_api_take_choice("lens", LM_LENS_KINDS, camera->lens, &kind, err));
    LM_TRY(lm_api_take_choice("fov_axis", LM_FOV_AXES, camera->fov_axis, &axis, err));
    const double *k = camera->distortion;
    lm_camera made;
    LM_TRY(lm_camera_create((lm_size){camera->width, camera->height},
                            &(lm_optics){kind, camera->fov, axis, {k[0], k[1], k[2], k[3]}}, &made,
                            err));
    lm_framing framing = {
        made,
        lm_mat3_pose(camera->yaw * LM_DEGREE, camera->pitch * LM_DEGREE, camera->roll * LM_DEGREE),
        camera->unfiltered, lm_cpu_threads(camera->threads)};
    lm_array panorama;
    LM_AUTO(lm_image) view = {0};
    LM_TRY(lm_api_take_array(image, &panorama, err));
    LM_TRY(lm_array_crop(&panorama, &framing, &view, err));
    return lm_api_give_image(&view, out, err);
}

lightmill_status lightmill_crop(const lightmill_image *panorama, const lightmill_camera *camera,
                                lightmill_image *view) {
    return lm_api_status(crop(panorama, camera, view, lm_api_error()));
}

static lm_status convert(const lightmill_image *image, const char *from, const char *to,
                         lm_size size, int threads, lightmill_image *out, lm_error *err) {
    LM_REQUIRE(from, err);
    LM_REQUIRE(to, err);
    lm_layout layouts[2];
    LM_TRY(lm_layout_named(from, &layouts[0], err));
    LM_TRY(lm_layout_named(to, &layouts[1], err));
    if ((size.width || size.height) && lm_image_check_size(size.width, size.height, err) != LM_OK)
        return LM_BAD_USAGE;
    if (size.width && lm_layout_check_size(layouts[1], size, err) != LM_OK)
        return LM_BAD_USAGE;
    lm_array array;
    LM_AUTO(lm_image) converted = {0};
    LM_TRY(lm_api_take_array(image, &array, err));
    LM_TRY(lm_array_convert(&array, layouts[0], layouts[1], size, lm_cpu_threads(threads),
                            &converted, err));
    return lm_api_give_image(&converted, out, err);
}

lightmill_status lightmill_convert(const lightmill_image *image, const char *from, const char *to,
                                   int width, int height, int threads, lightmill_image *converted) {
    return lm_api_status(
        convert(image, from, to, (lm_size){width, height}, threads, converted, lm_api_error()));
}

static lm_status fit_lights(const lightmill_image *image, int most, lightmill_lighting *lighting,
                            lm_error *err) {
    LM_REQUIRE(lighting, err);
    if (most < 0 || most > LM_MAX_LIGHTS)
        return LM_FAIL(err, LM_BAD_USAGE, "ask for 0 to %d lights, not %d", LM_MAX_LIGHTS, most);
    LM_AUTO(lm_panorama) panorama = {0};
    lm_harmonics harmonics;
    lm_lights lights;
    lm_array array;
    LM_TRY(lm_api_take_array(image, &array, err));
    LM_TRY(lm_array_panorama(&array, (lm_size){0}, 1, &panorama, err));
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

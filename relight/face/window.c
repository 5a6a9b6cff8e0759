#include "relight/face/window.h"

#include "core/colour.h"
#include "core/resize.h"
#include "core/tone.h"

/* With fewer pixels across a face than this, there is nothing to fit. */
#define NARROWEST 16

void lm_face_light_of(const float pixel[3], bool shoulder, float light[3]) {
    for (int c = 0; c < 3; c++)
        light[c] = pixel[c] > 0 && pixel[c] <= 1e20f ? pixel[c] : 0;
    /* Nearly white, it could be any amount, and is taken as twice white. */
    const float value = lm_luminance(light);
    for (int c = 0; c < 3 && shoulder && value > 0.5f; c++)
        light[c] *= 0.25f / (LM_MAX(1 - value, 0.125f) * value);
}

void lm_face_pixel_of(const float light[3], bool shoulder, float pixel[3]) {
    const float value = lm_luminance(light);
    const float scale = shoulder && value > 0.5f ? lm_tone_shape(value, LM_TONE_SOFT) / value : 1;
    for (int c = 0; c < 3; c++)
        pixel[c] = light[c] * scale;
}

void lm_face_window_free(lm_face_window *window) {
    lm_image_free(&window->light);
}

bool lm_face_bounds(const lm_face_fit *fit, float (*positions)[3], const uint32_t *vertices,
                    int count, double bounds[4]) {
    bounds[0] = bounds[1] = INFINITY, bounds[2] = bounds[3] = -INFINITY;
    for (int i = 0; i < count; i++) {
        double x = NAN, y = NAN;
        lm_vec3 point = lm_head_pose_apply(&fit->pose, lm_vec3_load(positions[vertices[i]]));
        (void)lm_camera_project(&fit->camera, point, &x, &y);
        if (!isfinite(x + y))
            return false;
        bounds[0] = fmin(bounds[0], x), bounds[1] = fmin(bounds[1], y);
        bounds[2] = fmax(bounds[2], x), bounds[3] = fmax(bounds[3], y);
    }
    return count > 0;
}

lm_status lm_face_window_light(const lm_face_window *window, const lm_image *photo, bool shoulder,
                               lm_size reduced, lm_image *light, lm_error *err) {
    const lm_size size = window->size;
    LM_AUTO(lm_image) part = {0};
    LM_TRY(lm_image_create(&part, size.width, size.height, 3, err));
    for (int y = 0; y < size.height; y++) {
        const float *from = lm_image_at(photo, window->left, window->top + y);
        for (int x = 0; x < size.width; x++)
            lm_face_light_of(from + 3 * x, shoulder, lm_image_at(&part, x, y));
    }
    return lm_resize(&part, reduced, light, err);
}

lm_status lm_face_window_cut(const lm_face_model *model, const lm_face_fit *fit,
                             const lm_image *photo, double margin, double widest,
                             lm_face_window *window, lm_error *err) {
    double b[4];
    bool seen = lm_face_bounds(fit, model->mean, model->face, model->face_count, b);
    double width = sqrt((b[2] - b[0]) * (b[3] - b[1])), reach = margin * width;
    if (!seen || fmin(b[2], photo->width) - fmax(b[0], 0) < NARROWEST ||
        fmin(b[3], photo->height) - fmax(b[1], 0) < NARROWEST)
        return LM_FAIL(err, LM_BAD_DATA,
                       "under %d pixels of the face lie across the %dx%d photograph; check that "
                       "the landmarks or the box are this photograph's, in pixels",
                       NARROWEST, photo->width, photo->height);
    *window = (lm_face_window){(int)fmax(b[0] - reach, 0), (int)fmax(b[1] - reach, 0)};
    lm_size size = window->size = (lm_size){(int)fmin(b[2] + reach, photo->width) - window->left,
                                            (int)fmin(b[3] + reach, photo->height) - window->top};
    double scale = fmin(widest / width, 1);
    window->face_width = scale * width;
    lm_size reduced = {(int)ceil(size.width * scale), (int)ceil(size.height * scale)};
    return lm_face_window_light(window, photo, fit->shoulder, reduced, &window->light, err);
}

lm_camera lm_face_window_camera(const lm_face_window *window, lm_camera camera) {
    double across = (double)window->light.width / window->size.width;
    double down = (double)window->light.height / window->size.height;
    return (lm_camera){LM_PINHOLE,
                       {window->light.width, window->light.height},
                       camera.fx * across,
                       camera.fy * down,
                       (camera.cx - window->left) * across,
                       (camera.cy - window->top) * down};
}

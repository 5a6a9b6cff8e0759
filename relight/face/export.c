/* A fitted photograph as a capture. */
#include <stdio.h>
#include <string.h>

#include "core/resize.h"
#include "core/sphere.h"
#include "relight/face/relight.h"

typedef struct {
    const lm_face_canvas *canvas;
    lm_image light; /* the photograph's, times alpha */
} sitter;

static void sitter_free(void *state) {
    lm_image_free(&((sitter *)state)->light);
    free(state);
}

static lm_status read_lamp(const lm_capture *capture, int lamp, lm_image *image, lm_error *err) {
    const sitter *s = capture->state;
    lm_face_light light = {1, {capture->view.lamps[lamp]}, {{1, 1, 1}}};
    LM_AUTO(lm_image) gain = {0};
    LM_TRY(lm_face_canvas_gain(s->canvas, &light, 1, &gain, NULL, err));
    LM_TRY(lm_resize(&gain, capture->view.size, image, err));
    for (size_t i = 0; i < lm_image_values(image); i++)
        image->pixels[i] = LM_CLAMP(image->pixels[i] * s->light.pixels[i], 0, 60000);
    return LM_OK;
}

/* Three values of each vertex at the view's size. */
static lm_status paint(const lm_face_canvas *canvas, float (*values)[3], lm_size size,
                       lm_image *image, lm_error *err) {
    LM_AUTO(lm_image) painted = {0};
    LM_TRY(lm_face_canvas_paint(canvas, values, &painted, NULL, err));
    lm_array three = lm_array_of(&painted);
    three.channels = 3;
    return lm_resize_flat(&three, size, image, err);
}

/* The albedo is the model's, times the photograph's share of what the model would show. */
static lm_status find_surface(const lm_face_canvas *canvas, const lm_image *light, lm_view *view,
                              lm_error *err) {
    const lm_surface *surface = &canvas->shading.body.surfaces[0];
    LM_TRY(paint(canvas, surface->normals, view->size, &view->normals, err));
    LM_TRY(paint(canvas, surface->colours, view->size, &view->albedo, err));
    LM_AUTO(lm_image) fitted = {0};
    LM_TRY(lm_resize(&canvas->fitted, view->size, &fitted, err));
    for (size_t i = 0; i < lm_image_area(light); i++) {
        lm_vec3 normal = lm_vec3_load(view->normals.pixels + 3 * i);
        normal.z += 1e-6;
        lm_vec3_store(lm_vec3_unit(normal), view->normals.pixels + 3 * i);
        for (int c = 0; c < 3; c++) {
            float least = LM_FACE_LEAST * (float)canvas->level[c],
                  *albedo = view->albedo.pixels + 3 * i + c;
            *albedo *= (light->pixels[3 * i + c] + least) / (fitted.pixels[4 * i + c] + least);
            *albedo = LM_MIN(*albedo, 1);
        }
    }
    return LM_OK;
}

lm_status lm_face_export_view(void *context, int index, lm_capture *capture, lm_error *err) {
    (void)index;
    const lm_face_export *export = context;
    const lm_face_canvas *canvas = export->canvas;
    const lm_face_photo *subject = &canvas->subject;
    const lm_face_window *window = &canvas->window;
    sitter *s = lm_alloc_zeroed(1, sizeof *s);
    if (!s)
        return LM_FAIL_MEMORY(err);
    double side = LM_MAX(window->size.width, window->size.height);
    *capture = (lm_capture){{.size = lm_size_within(window->size, export->longest),
                             .fov = 2 * atan(side / 2 / subject->fit->camera.fx),
                             .rotation = lm_mat3_diagonal(1, 1, 1),
                             .lamp_count = export->lamp_count,
                             .lamps = lm_alloc(export->lamp_count, sizeof(lm_vec3))},
                            .read = read_lamp,
                            .state = s,
                            .free_state = sitter_free};
    lm_view *view = &capture->view;
    if (!view->lamps)
        return LM_FAIL_MEMORY(err);
    s->canvas = canvas;
    snprintf(view->person, sizeof view->person, "%s", export->person);
    for (int k = 0; k < view->lamp_count; k++)
        view->lamps[k] = lm_sphere_lattice(k, view->lamp_count);
    LM_TRY(
        lm_resize(subject->matte ? subject->matte : &canvas->share, view->size, &view->alpha, err));
    LM_TRY(lm_face_window_light(window, subject->photo, subject->fit->shoulder, view->size,
                                &s->light, err));
    LM_TRY(find_surface(canvas, &s->light, view, err));
    for (size_t i = 0; i < lm_image_values(&s->light); i++)
        s->light.pixels[i] *= view->alpha.pixels[i / 3];
    return LM_OK;
}

/* One camera of a folder, as an lm_capture. */
#include <stdio.h>

#include "core/cpu.h"
#include "relight/backdrop.h"
#include "relight/folder_pictures.h"

typedef struct {
    lm_camera_pictures pictures;
    lm_backdrop backdrop;
} reader;

static void reader_free(void *state) {
    reader *r = state;
    lm_camera_pictures_free(&r->pictures);
    lm_backdrop_free(&r->backdrop);
    free(r);
}

static lm_status read_lamp(const lm_capture *capture, int lamp, lm_image *image, lm_error *err) {
    const reader *r = capture->state;
    const lm_shot *shot = &r->pictures.camera->lamps[lamp];
    const lm_image *alpha = &capture->view.alpha;
    LM_AUTO(lm_image) light = {0};
    LM_AUTO(lm_image) plate = {0};
    LM_TRY(lm_camera_read_light(&r->pictures, shot->image, shot->intensity, &light, err));
    if (alpha->pixels) {
        if (shot->plate && !r->pictures.cut_out)
            LM_TRY(lm_camera_read_light(&r->pictures, shot->plate, shot->intensity, &plate, err));
        LM_TRY(lm_backdrop_remove(&r->backdrop, alpha, &plate, &light, err));
    }
    *image = lm_image_take(&light);
    return LM_OK;
}

static lm_status describe(const lm_camera_files *camera, lm_view *view, lm_error *err) {
    const lm_capture_settings *settings = &camera->settings;
    snprintf(view->name, sizeof view->name, "%s", camera->name);
    snprintf(view->person, sizeof view->person, "%s", settings->person ? settings->person : "");
    view->fov = settings->fov * LM_DEGREE;
    view->rotation = settings->rotation;
    view->lamps = lm_alloc(camera->lamp_count, sizeof *view->lamps);
    if (!view->lamps)
        return LM_FAIL_MEMORY(err);
    view->lamp_count = camera->lamp_count;
    for (int i = 0; i < camera->lamp_count; i++)
        view->lamps[i] = camera->lamps[i].direction;
    return LM_OK;
}

lm_status lm_capture_folder_view(void *context, int index, lm_capture *capture, lm_error *err) {
    const lm_capture_folder *folder = context;
    const lm_folder_options *options = &folder->files->options;
    const lm_camera_files *camera = &folder->files->cameras[index];
    int threads = lm_cpu_threads(options->threads);
    reader *r = lm_alloc_zeroed(1, sizeof *r);
    if (!r)
        return LM_FAIL_MEMORY(err);
    *capture = (lm_capture){.read = read_lamp, .state = r, .free_state = reader_free};
    lm_view *view = &capture->view;
    LM_TRY(describe(camera, view, err));
    LM_TRY(lm_camera_pictures_open(camera, threads, &r->pictures, &view->alpha, err));
    view->size = r->pictures.size;
    if (view->alpha.pixels)
        LM_TRY(lm_backdrop_create(&view->alpha, &r->backdrop, err));
    if (options->surface)
        LM_TRY(lm_camera_read_surface(&r->pictures, view, err));
    return LM_OK;
}

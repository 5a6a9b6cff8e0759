/* One camera of a folder, as an lm_capture. */
#include <stdio.h>

#include "core/cpu.h"
#include "relight/axes.h"
#include "relight/backdrop.h"
#include "relight/photometric.h"
#include "relight/tracking.h"

typedef struct {
    lm_camera_pictures pictures;
    lm_backdrop backdrop;
    lm_tracking tracking;
} reader;

static void reader_free(void *state) {
    reader *r = state;
    lm_camera_pictures_free(&r->pictures);
    lm_backdrop_free(&r->backdrop);
    lm_tracking_free(&r->tracking);
    free(r);
}

/* A plate is moved as its lamp's image is, so that it still shows what lies behind each pixel. */
static lm_status read_aligned(const reader *r, const lm_shot *shot, const char *path,
                              lm_image *image, lm_error *err) {
    LM_TRY(lm_camera_read_light(&r->pictures, path, shot->intensity, image, err));
    if (!r->tracking.count)
        return LM_OK;
    lm_flow flow;
    lm_tracking_flow(&r->tracking, shot->time, &flow);
    return lm_flow_undo(&flow, image, err);
}

static lm_status read_lamp(const lm_capture *capture, int lamp, lm_image *image, lm_error *err) {
    const reader *r = capture->state;
    const lm_shot *shot = &r->pictures.camera->lamps[lamp];
    const lm_image *alpha = &capture->view.alpha;
    LM_AUTO(lm_image) light = {0};
    LM_AUTO(lm_image) plate = {0};
    LM_TRY(read_aligned(r, shot, shot->image, &light, err));
    if (alpha->pixels) {
        if (shot->plate && !r->pictures.cut_out)
            LM_TRY(read_aligned(r, shot, shot->plate, &plate, err));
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

static lm_status align(reader *r, const lm_folder_options *options, lm_view *view, lm_error *err) {
    LM_TRY(lm_tracking_find(&r->pictures, &view->alpha, options->threads, &r->tracking, err));
    view->drift = lm_tracking_drift(&r->tracking);
    lm_progress_note(options->progress,
                     "%s: aligned to %s by %d tracking frames; the drift was %.2f "
                     "pixels, and about %.2f is left",
                     r->pictures.camera->folder,
                     lm_path_name(r->tracking.frames[r->tracking.reference].image),
                     view->drift.frames, view->drift.before, view->drift.left);
    return LM_OK;
}

static lm_status settle_axes(const char *table, const lm_folder_options *options,
                             lm_capture *capture, lm_error *err) {
    lm_vec3 signs;
    LM_TRY(lm_axes_check(capture, options->threads, &signs, err));
    if (signs.z == 0)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s: the images show that its z points away from the camera; "
            "declare its axes, such as x,-y,-z or -x,y,-z, with --axes or in capture.yaml",
            table);
    if (signs.x > 0 && signs.y > 0 && signs.z > 0)
        return LM_OK;
    lm_progress_note(options->progress,
                     "%s: the images show that its axes are %sx,%sy,%sz, so it is read "
                     "so; --axes or 'axes' in capture.yaml overrules that",
                     table, signs.x < 0 ? "-" : "", signs.y < 0 ? "-" : "", signs.z < 0 ? "-" : "");
    lm_mat3 axes = lm_mat3_diagonal(signs.x, signs.y, signs.z);
    for (int i = 0; i < capture->view.lamp_count; i++)
        capture->view.lamps[i] = lm_mat3_apply(&axes, capture->view.lamps[i]);
    return LM_OK;
}

static lm_status find_surface(const reader *r, const lm_folder_options *options,
                              lm_capture *capture, lm_error *err) {
    const char *const *paths = r->pictures.camera->pictures;
    lm_view *view = &capture->view;
    if (!paths[LM_ROLE_ALBEDO] || !paths[LM_ROLE_NORMALS])
        LM_TRY(lm_photometric_stereo(capture, options->threads, options->progress, &view->albedo,
                                     &view->normals, err));
    return lm_camera_read_surface(&r->pictures, view, err);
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
    if (camera->tracking_count)
        LM_TRY(align(r, options, view, err));
    if (!camera->settings.axes && !camera->stage_frame)
        LM_TRY(settle_axes(camera->tables.table, options, capture, err));
    return options->surface ? find_surface(r, options, capture, err) : LM_OK;
}

#include "relight/stage/save.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/loop.h"
#include "formats/exr_half.h"
#include "formats/json.h"
#include "formats/picture.h"

#define LAMP_NAME "light_%03d.exr"

static lm_status save_picture(const char *folder, const char *name, const lm_image *image,
                              lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", folder, name);
    return path ? lm_picture_write(path, image, &(lm_write_options){.data = true}, err)
                : LM_FAIL_MEMORY(err);
}

/* A backlight that is tinted, and dims away from a point off its centre, as real ones do. */
static lm_status save_backlit(const char *folder, const lm_image *alpha, lm_error *err) {
    static const float tint[3] = {0.9f, 0.85f, 0.75f};
    LM_AUTO(lm_image) frame = {0};
    LM_TRY(lm_image_create(&frame, alpha->width, alpha->height, 3, err));
    for (int y = 0; y < frame.height; y++)
        for (int x = 0; x < frame.width; x++) {
            float across = (float)x / (float)frame.width - 0.45f,
                  down = (float)y / (float)frame.height - 0.4f;
            for (int c = 0; c < 3; c++)
                lm_image_at(&frame, x, y)[c] = tint[c] / (1 + across * across + down * down);
        }
    LM_TRY(save_picture(folder, "plate.exr", &frame, err));
    for (size_t i = 0; i < lm_image_values(&frame); i++)
        frame.pixels[i] *= 1 - alpha->pixels[i / 3];
    return save_picture(folder, "silhouette.exr", &frame, err);
}

static lm_status save_description(const char *folder, const lm_view *view, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/capture.json", folder);
    if (!path)
        return LM_FAIL_MEMORY(err);
    json_auto_t *root =
        json_pack("{sf s[ooo] ss}", "fov", view->fov / LM_DEGREE, "rotation",
                  lm_json_numbers(view->rotation.m[0], 3), lm_json_numbers(view->rotation.m[1], 3),
                  lm_json_numbers(view->rotation.m[2], 3), "person", view->person);
    return lm_json_write(path, root, err);
}

static lm_status save_table(const char *folder, const lm_view *view, lm_error *err) {
    LM_C_LOCALE;
    enum { LINE = 64 };
    LM_AUTO_FREE char *path = lm_format("%s/lights.lp", folder);
    LM_AUTO_FREE char *text = lm_alloc(view->lamp_count + 1, LINE);
    if (!path || !text)
        return LM_FAIL_MEMORY(err);
    int length = snprintf(text, LINE, "%d\n", view->lamp_count);
    for (int i = 0; i < view->lamp_count; i++)
        length += snprintf(text + length, LINE, LAMP_NAME " %.8f %.8f %.8f\n", i, view->lamps[i].x,
                           view->lamps[i].y, view->lamps[i].z);
    return lm_file_write(path, text, length, err);
}

static lm_status save_lamp(const char *folder, const lm_capture *capture, int lamp, lm_error *err) {
    LM_AUTO(lm_image) image = {0};
    LM_TRY(capture->read(capture, lamp, &image, err));
    LM_AUTO_FREE char *path = lm_format("%s/" LAMP_NAME, folder, lamp);
    return path ? lm_exr_create_half(path, &image, err) : LM_FAIL_MEMORY(err);
}

static lm_status save_lamps(const lm_capture_source *source, int camera, const char *folder,
                            const lm_capture *capture, const lm_progress *progress, lm_error *err) {
    const int64_t lamps = capture->view.lamp_count;
    lm_loop loop = {lamps, err, 1, progress, "lights", camera * lamps, source->views * lamps};
#pragma omp parallel num_threads(lm_cpu_threads(source->threads))
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = save_lamp(folder, capture, (int)turn.index, &turn.err);
    return loop.status;
}

static lm_status save_camera(const lm_capture_source *source, int camera, const char *root,
                             const lm_progress *progress, lm_error *err) {
    LM_AUTO(lm_capture) capture = {0};
    LM_TRY(source->open(source->context, camera, &capture, err));
    const lm_view *view = &capture.view;
    LM_AUTO_FREE char *folder = lm_format("%s/%s", root, view->name);
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_folder_create(folder, err));
    LM_TRY(save_lamps(source, camera, folder, &capture, progress, err));
    LM_TRY(save_picture(folder, "alpha.exr", &view->alpha, err));
    LM_TRY(save_picture(folder, "albedo.exr", &view->albedo, err));
    LM_TRY(save_picture(folder, "normals.exr", &view->normals, err));
    LM_TRY(save_backlit(folder, &view->alpha, err));
    LM_TRY(save_description(folder, view, err));
    return save_table(folder, view, err);
}

static bool is_empty_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")))
        entry = readdir(folder);
    closedir(folder);
    return !entry;
}

lm_status lm_capture_save(const lm_capture_source *source, const char *path,
                          const lm_progress *progress, lm_error *err) {
    if (lm_path_exists(path) && !is_empty_folder(path))
        return LM_FAIL(err, LM_BAD_USAGE, "%s is already there; remove it, or name a new folder",
                       path);
    LM_TRY(lm_folder_create(path, err));
    LM_AUTO_FREE char *target = realpath(path, NULL);
    LM_AUTO_FREE char *parent = target ? lm_path_folder(target) : NULL;
    LM_AUTO_FREE char *draft = parent ? lm_file_temporary_name(parent, lm_path_name(target)) : NULL;
    if (!draft)
        return LM_FAIL_ERRNO(err, "%s", path);
    lm_status status = LM_OK;
    for (int camera = 0; camera < source->views && status == LM_OK; camera++)
        status = save_camera(source, camera, draft, progress, err);
    if (status == LM_OK && rename(draft, target) != 0)
        status = LM_FAIL_ERRNO(err, "cannot put the capture at %s", path);
    if (status != LM_OK)
        lm_folder_remove(draft);
    return status;
}

lm_status lm_stage_save(lm_stage *stage, const char *path, const lm_progress *progress,
                        lm_error *err) {
    lm_capture_source source = {lm_stage_view, stage, stage->camera_count, stage->threads};
    return lm_capture_save(&source, path, progress, err);
}

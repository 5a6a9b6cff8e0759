#include "relight/folder.h"

#include <stdio.h>

#include "relight/folder_camera.h"

static bool is_named_as_camera(const char *path) {
    return lm_name_has_word(lm_path_name(path), LM_CAMERA_WORDS);
}

static bool has_table(lm_listing *listing) {
    lm_table_files files = {0};
    lm_error ignored;
    /* Rival tables are a capture's fault, which opening it will describe. */
    return lm_table_files_find(listing, NULL, &files, &ignored) == LM_BAD_DATA || files.table;
}

bool lm_is_capture_folder(const char *path) {
    LM_AUTO(lm_listing) top = {0};
    lm_error ignored;
    if (lm_listing_add(&top, path, 0, &ignored) != LM_OK)
        return false;
    if (lm_capture_settings_path(&top) || has_table(&top))
        return true;
    /* Only their names tell cameras from subjects. */
    int cameras = 0;
    for (int i = 0; i < top.count; i++) {
        LM_AUTO(lm_listing) own = {0};
        if (lm_listing_add(&own, top.paths[i], 0, &ignored) != LM_OK || !has_table(&own))
            continue;
        if (!is_named_as_camera(top.paths[i]))
            return false;
        cameras++;
    }
    return cameras > 0;
}

static bool has_lamp_image(const lm_listing *listing) {
    for (int i = 0; i < listing->count; i++)
        if (lm_name_role(lm_path_name(listing->paths[i])) == LM_ROLE_LAMP)
            return true;
    return false;
}

/* Adds the folder at `path` if it is a camera's. `above` is what the subject's folder has. */
static lm_status add_camera(lm_capture_folder *folder, const char *path,
                            const lm_camera_files *above, lm_error *err) {
    LM_AUTO(lm_listing) own = {0};
    LM_TRY(lm_listing_add(&own, path, 0, err));
    lm_camera_files camera = {.folder = path, .settings = above->settings};
    camera.settings.lights = NULL;
    camera.settings.has_rotation = false;
    LM_TRY(lm_capture_settings_read(&own, &folder->files->texts, &camera.settings, err));
    LM_TRY(lm_table_files_find(&own, camera.settings.lights, &camera.tables, err));
    bool beside_table = lm_name_has_word(lm_path_name(path), LM_TABLE_FOLDERS);
    if (!camera.tables.table && above->tables.table && has_lamp_image(&own) &&
        (lm_capture_settings_path(&own) || is_named_as_camera(path))) {
        camera.tables = above->tables;
        camera.stage_frame = true;
    }
    if (!camera.tables.table && is_named_as_camera(path) && has_lamp_image(&own))
        return LM_FAIL(err, LM_BAD_DATA, "%s: this camera has no light table; add one", path);
    if (!camera.tables.table || beside_table)
        return LM_OK;
    if (folder->view_count == LM_MAX_VIEWS)
        return LM_FAIL(err, LM_BAD_DATA, "%s: more than %d cameras; use fewer", above->folder,
                       LM_MAX_VIEWS);
    if (!camera.tables.intensities)
        camera.tables.intensities = above->tables.intensities;
    snprintf(camera.name, sizeof camera.name, "%s", lm_path_name(path));
    folder->files->own[folder->view_count] = own;
    own = (lm_listing){0};
    folder->files->cameras[folder->view_count++] = camera;
    return LM_OK;
}

static lm_status find_cameras(lm_capture_folder *folder, const char *path, lm_error *err) {
    struct lm_folder_files *files = folder->files;
    lm_camera_files subject = {.folder = path};
    LM_TRY(lm_listing_add(&files->top, path, 0, err));
    LM_TRY(lm_capture_settings_read(&files->top, &files->texts, &subject.settings, err));
    LM_TRY(lm_table_files_find(&files->top, subject.settings.lights, &subject.tables, err));
    LM_TRY(lm_listing_add(&files->below, path, 0, err));
    for (int i = 0; i < files->below.count; i++) {
        const char *entry = files->below.paths[i];
        if (!lm_path_is_folder(entry))
            continue;
        LM_TRY(add_camera(folder, entry, &subject, err));
        if (i < files->top.count && lm_name_has_word(lm_path_name(entry), "image|images"))
            LM_TRY(lm_listing_add(&files->below, entry, 0, err));
    }
    if (folder->view_count)
        return LM_OK;
    if (!subject.tables.table)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no light table; add an .lp file, or lights.txt with a "
                       "row of x y z for each image",
                       path);
    files->cameras[folder->view_count++] = subject;
    return LM_OK;
}

static lm_status settle_camera(lm_capture_folder *folder, lm_camera_files *camera, lm_error *err) {
    const lm_folder_options *options = &folder->files->options;
    lm_capture_settings *settings = &camera->settings;
    if (options->axes)
        settings->axes = options->axes;
    if (options->transfer != LM_TRANSFER_AUTO)
        settings->transfer = options->transfer;
    if (folder->view_count == 1)
        camera->name[0] = '\0';
    if (!settings->has_rotation) {
        if (camera->stage_frame && folder->view_count > 1)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: this camera shares %s, so it needs a 'rotation' "
                           "in its capture.yaml, or a table of its own",
                           camera->folder, camera->tables.table);
        settings->rotation = lm_mat3_diagonal(1, 1, 1);
        camera->stage_frame = false;
    }
    LM_TRY(lm_camera_files_find(camera, err));
    if (options->no_align || camera->tracking_count < 2)
        camera->tracking_count = 0;
    return LM_OK;
}

lm_status lm_capture_folder_open(const char *path, const lm_folder_options *options,
                                 lm_capture_folder *folder, lm_error *err) {
    struct lm_folder_files *files = folder->files = lm_alloc_zeroed(1, sizeof *files);
    if (!files)
        return LM_FAIL_MEMORY(err);
    files->options = options ? *options : (lm_folder_options){0};
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    const char *kept = lm_yaml_format(&files->texts, "%.*s", (int)length, path);
    if (!kept)
        return LM_FAIL_MEMORY(err);
    LM_TRY(find_cameras(folder, kept, err));
    for (int i = 0; i < folder->view_count; i++)
        LM_TRY(settle_camera(folder, &files->cameras[i], err));
    return LM_OK;
}

static void mix(lm_hash *hash, const void *bytes, size_t size) {
    *hash = lm_hash_join(*hash, lm_hash_bytes(bytes, size));
}

static lm_status mix_file(lm_hash *hash, const char *path, lm_error *err) {
    lm_hash content = {0};
    if (path)
        LM_TRY(lm_file_hash(path, &content, err));
    *hash = lm_hash_join(*hash, content);
    return LM_OK;
}

static lm_status mix_shots(lm_hash *hash, const lm_shot *shots, int count, lm_error *err) {
    for (const lm_shot *shot = shots; shot < shots + count; shot++) {
        LM_TRY(mix_file(hash, shot->image, err));
        LM_TRY(mix_file(hash, shot->plate, err));
        mix(hash, &shot->time, sizeof shot->time);
        mix(hash, &shot->direction, sizeof shot->direction);
        mix(hash, shot->intensity, sizeof shot->intensity);
    }
    return LM_OK;
}

lm_status lm_capture_folder_hash(const lm_capture_folder *folder, lm_hash *hash, lm_error *err) {
    *hash = (lm_hash){0};
    for (int i = 0; i < folder->view_count; i++) {
        const lm_camera_files *camera = &folder->files->cameras[i];
        const lm_capture_settings *settings = &camera->settings;
        const char *texts[] = {camera->name, settings->person, settings->reference};
        for (size_t k = 0; k < LM_COUNT(texts); k++)
            mix(hash, texts[k], texts[k] ? strlen(texts[k]) : 0);
        double numbers[] = {settings->fov, settings->transfer, !settings->axes,
                            !camera->tables.names};
        mix(hash, numbers, sizeof numbers);
        mix(hash, &settings->rotation, sizeof settings->rotation);
        for (lm_role role = 0; role < LM_ROLE_LAMP; role++)
            LM_TRY(mix_file(hash, camera->pictures[role], err));
        LM_TRY(mix_shots(hash, camera->lamps, camera->lamp_count, err));
        LM_TRY(mix_shots(hash, camera->tracking, camera->tracking_count, err));
    }
    return LM_OK;
}

void lm_capture_folder_free(lm_capture_folder *folder) {
    struct lm_folder_files *files = folder->files;
    if (files) {
        for (int i = 0; i < folder->view_count; i++) {
            lm_camera_files_free(&files->cameras[i]);
            lm_listing_free(&files->own[i]);
        }
        lm_listing_free(&files->top);
        lm_listing_free(&files->below);
        lm_yaml_free(&files->texts);
    }
    free(files);
    *folder = (lm_capture_folder){0};
}

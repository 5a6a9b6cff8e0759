#include "relight/folder_camera.h"

#include "formats/light_table.h"
#include "formats/light_table_rows.h"

enum { DEPTH = 2 };

/* Rows that go with the table's. */
static lm_status read_beside(const lm_camera_files *camera, const char *path, lm_row_kind kind,
                             lm_light_rows *rows, lm_error *err) {
    LM_TRY(lm_light_rows_read(path, kind, rows, err));
    if (rows->count != camera->lamp_count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has %d rows, but %s has %d lights; give each light one", path,
                       rows->count, camera->tables.table, camera->lamp_count);
    return LM_OK;
}

static lm_status find_images(lm_camera_files *camera, const lm_light_table *table, lm_error *err) {
    LM_AUTO(lm_light_rows) names = {0};
    if (!table->images && !table->frames) {
        if (!camera->tables.names)
            return lm_match_order(camera, err);
        LM_TRY(read_beside(camera, camera->tables.names, LM_ROWS_OF_IMAGES, &names, err));
    }
    for (int i = 0; i < table->count; i++) {
        const char **image = &camera->lamps[i].image;
        if (table->frames)
            LM_TRY(lm_match_frame(camera, table->frames[i], image, err));
        else
            LM_TRY(lm_match_name(camera, table->images ? table->images[i] : names.rows[i].image,
                                 image, err));
        for (int k = 0; k < i; k++)
            if (camera->lamps[k].image == *image)
                return LM_FAIL(
                    err, LM_BAD_DATA,
                    "%s: %s is listed twice, for lights %d and %d; give each its own image",
                    camera->tables.table, *image, k + 1, i + 1);
    }
    return LM_OK;
}

static lm_status read_intensities(lm_camera_files *camera, lm_error *err) {
    LM_AUTO(lm_light_rows) rows = {0};
    LM_TRY(read_beside(camera, camera->tables.intensities, LM_ROWS_OF_COLOURS, &rows, err));
    for (int i = 0; i < rows.count; i++)
        for (int c = 0; c < 3; c++) {
            if (rows.rows[i].values[c] <= 0)
                return LM_FAIL(err, LM_BAD_DATA,
                               "%s:%d: an intensity must be above 0; correct it, "
                               "or remove that light",
                               camera->tables.intensities, rows.rows[i].line);
            camera->lamps[i].intensity[c] *= rows.rows[i].values[c];
        }
    return LM_OK;
}

static bool is_a_lamp(const lm_camera_files *camera, const char *path) {
    for (int i = 0; i < camera->lamp_count; i++)
        if (camera->lamps[i].image == path)
            return true;
    return false;
}

/* Gives a role to each picture that the table has not claimed. */
static lm_status find_others(lm_camera_files *camera, lm_error *err) {
    int plates = 0;
    for (int i = 0; i < camera->listing.count; i++) {
        const char *path = camera->listing.paths[i];
        lm_role role = lm_name_role(lm_camera_relative(camera, path));
        if (role == LM_ROLE_NONE || role == LM_ROLE_LAMP || is_a_lamp(camera, path))
            continue;
        if (role == LM_ROLE_TRACKING)
            camera->tracking[camera->tracking_count++] =
                (lm_shot){.image = path, .time = lm_name_number(path)};
        else if (role == LM_ROLE_LAMP_PLATE)
            camera->lamps[plates++ % camera->lamp_count].plate = path;
        else if (camera->pictures[role])
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s and %s have the same purpose; remove or rename one",
                           camera->pictures[role], path);
        else
            camera->pictures[role] = path;
    }
    if (plates == 1 && camera->lamp_count > 1 && !camera->pictures[LM_ROLE_PLATE]) {
        camera->pictures[LM_ROLE_PLATE] = camera->lamps[0].plate;
        camera->lamps[0].plate = NULL;
    } else if (plates && plates != camera->lamp_count) {
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: %d plates, such as %s, for %d lights; give each light "
                       "a plate, or none",
                       camera->folder, plates, camera->lamps[0].plate, camera->lamp_count);
    }
    return LM_OK;
}

/* Plates were found in natural order, which the table's rows need not have. */
static lm_status pair_plates(lm_camera_files *camera, lm_error *err) {
    LM_AUTO_FREE const char **plates = lm_alloc(camera->lamp_count, sizeof *plates);
    if (!plates)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < camera->lamp_count; i++)
        plates[i] = camera->lamps[i].plate;
    for (int file = 0, next = 0; file < camera->listing.count; file++)
        for (int i = 0; i < camera->lamp_count; i++)
            if (camera->lamps[i].image == camera->listing.paths[file])
                camera->lamps[i].plate = plates[next++];
    return LM_OK;
}

static int by_time(const void *a, const void *b) {
    const lm_shot *first = a, *second = b;
    return first->time != second->time ? (first->time > second->time ? 1 : -1)
                                       : strcmp(first->image, second->image);
}

/* Evenly, from before the first lamp to after the last. Each takes a frame's time, as a lamp does.
 */
static lm_status spread_tracking(lm_camera_files *camera, lm_error *err) {
    int lamps = camera->lamp_count, gaps = camera->tracking_count - 1;
    LM_AUTO_FREE int *ranks = lm_alloc_zeroed(lamps, sizeof *ranks);
    if (!ranks)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < lamps; i++)
        for (int k = 0; k < lamps; k++)
            ranks[i] += camera->lamps[k].time < camera->lamps[i].time;
    for (int i = 0; i < lamps; i++) {
        int before = ranks[i] * gaps / lamps + 1;
        camera->lamps[i].time = ranks[i] + before;
    }
    for (int k = 0; k <= gaps; k++)
        camera->tracking[k].time = k + ceil((double)k * lamps / gaps);
    return LM_OK;
}

/* Numbers in names are frame numbers, unless the tracking frames are merely counted. */
static lm_status set_times(lm_camera_files *camera, bool listed, lm_error *err) {
    lm_shot *lamps = camera->lamps, *tracking = camera->tracking;
    int count = camera->tracking_count;
    qsort(tracking, count, sizeof *tracking, by_time);
    bool numbered = true, shared = false;
    for (int i = 0; i < camera->lamp_count; i++)
        numbered &= lm_name_number(lamps[i].image) >= 0;
    for (int i = 0; i < camera->lamp_count; i++) {
        lamps[i].time = numbered ? lm_name_number(lamps[i].image) : i;
        for (int k = 0; k < count; k++)
            shared |= tracking[k].time == lamps[i].time;
    }
    if (!listed && count > 1 && tracking[count - 1].time - tracking[0].time < count)
        return spread_tracking(camera, err);
    for (int k = 0; shared && k < count; k++)
        tracking[k].time -= 0.5;
    return LM_OK;
}

static lm_status find_lamps(lm_camera_files *camera, const lm_light_table *table, lm_error *err) {
    camera->lamps = lm_alloc_zeroed(table->count, sizeof *camera->lamps);
    camera->tracking = lm_alloc_zeroed(camera->listing.count + table->lit_count, sizeof(lm_shot));
    if (!camera->lamps || !camera->tracking)
        return LM_FAIL_MEMORY(err);
    camera->lamp_count = table->count;
    lm_mat3 to_camera = camera->stage_frame ? lm_mat3_transpose(camera->settings.rotation)
                                            : lm_mat3_diagonal(1, 1, 1);
    for (int i = 0; i < table->count; i++) {
        camera->lamps[i].direction = lm_vec3_unit(lm_mat3_apply(&to_camera, table->directions[i]));
        for (int c = 0; c < 3; c++)
            camera->lamps[i].intensity[c] = table->strengths ? table->strengths[i] : 1;
    }
    for (int i = 0; i < table->lit_count; i++) {
        lm_shot *shot = &camera->tracking[camera->tracking_count++];
        shot->time = table->lit_frames[i];
        LM_TRY(lm_match_frame(camera, table->lit_frames[i], &shot->image, err));
    }
    return find_images(camera, table, err);
}

lm_status lm_camera_files_find(lm_camera_files *camera, lm_error *err) {
    LM_AUTO(lm_light_table) table = {0};
    LM_TRY(lm_light_table_read(camera->tables.table, camera->settings.axes, &table, err));
    LM_TRY(lm_listing_add(&camera->listing, camera->folder, DEPTH, err));
    LM_TRY(find_lamps(camera, &table, err));
    if (camera->tables.intensities)
        LM_TRY(read_intensities(camera, err));
    LM_TRY(find_others(camera, err));
    if (camera->lamps[0].plate)
        LM_TRY(pair_plates(camera, err));
    return set_times(camera, table.frames, err);
}

void lm_camera_files_free(lm_camera_files *camera) {
    lm_listing_free(&camera->listing);
    free(camera->lamps);
    free(camera->tracking);
}

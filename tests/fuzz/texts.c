/* What people and programs write: configs, tables and lists. */
#include <string.h>

#include "formats/intrinsics.h"
#include "formats/landmarks.h"
#include "formats/light_table.h"
#include "formats/light_table_frames.h"
#include "formats/lights_json.h"
#include "formats/list.h"
#include "formats/video.h"
#include "gen/config.h"
#include "gen/paired/files.h"
#include "gen/phone/mosaic_table.h"
#include "gen/phone/policy_log.h"
#include "matting/ensemble_folder.h"
#include "relight/folder.h"
#include "splits/exclude.h"
#include "splits/rules.h"
#include "tests/fuzz/fuzz.h"

static char *take_text(lm_bytes *input) {
    lm_bytes part = fuzz_take(input);
    return strndup((const char *)part.data, part.size);
}

/* A file, then an assignment. What they resolve to must give the same config again. */
FUZZ(config) {
    LM_TRY(fuzz_stay_inside(input, err));
    const char *path = fuzz_save("a.yaml", fuzz_take(&input));
    LM_AUTO_FREE char *assignment = take_text(&input);
    LM_AUTO(lm_config) config = {0}, again = {0};
    LM_TRY(lm_config_load(path, (const char *[]){assignment}, *assignment != 0, &config, err));
    LM_AUTO_FREE char *text = json_dumps(config.resolved, LM_JSON_STYLE);
    LM_TRY(lm_config_parse(text, "resolved", NULL, 0, &again, err));
    assert(json_equal(config.resolved, again.resolved));
    return LM_OK;
}

FUZZ(recording) {
    LM_TRY(fuzz_stay_inside(input, err));
    LM_AUTO(lm_recording_files) files = {0};
    return lm_recording_files_find(fuzz_save("a.yaml", input), 1, &(lm_recording_settings){0},
                                   &files, err);
}

FUZZ(capture) {
    LM_TRY(fuzz_stay_inside(input, err));
    const char *names[] = {"lights.txt", "capture.yaml", "intensities.txt", "filenames.txt"};
    for (size_t i = 0; i < LM_COUNT(names); i++)
        if (input.size)
            fuzz_save(names[i], fuzz_take(&input));
        else
            remove(names[i]);
    LM_AUTO(lm_capture_folder) folder = {0};
    return lm_capture_folder_open(".", &(lm_folder_options){1}, &folder, err);
}

static lm_status read_lamps(const char *path, lm_error *err) {
    LM_AUTO(lm_light_table) table = {0};
    LM_TRY(lm_light_table_read(path, NULL, &table, err));
    for (int i = 0; i < table.count; i++)
        assert(fabs(lm_vec3_length(table.directions[i]) - 1) < 1e-6);
    return LM_OK;
}

FUZZ(light_table) {
    return read_lamps(fuzz_save("lights.txt", input), err);
}

FUZZ(light_frames) {
    fuzz_save(LM_FRAME_PATTERNS, fuzz_take(&input));
    return read_lamps(fuzz_save(LM_LIGHT_PATTERNS, input), err);
}

FUZZ(lights) {
    lm_lights lights = {0};
    return lm_lights_read(fuzz_save("a.json", input), &lights, err);
}

FUZZ(intrinsics) {
    lm_intrinsics lens;
    LM_TRY(lm_intrinsics_read(fuzz_save("a.txt", input), &lens, err));
    assert(lens.scale >= 0 && lens.size.width >= 0 && lens.size.height >= 0);
    return LM_OK;
}

FUZZ(landmarks) {
    LM_AUTO(lm_landmarks) landmarks = {0};
    bool json = *input.data == '[' || *input.data == '{';
    LM_TRY(lm_landmarks_read(fuzz_save(json ? "a.json" : "a.csv", input), &landmarks, err));
    lm_landmarks_to_pixels(&landmarks, (lm_size){640, 480});
    return LM_OK;
}

static lm_status visit(void *context __attribute__((unused)), const char *file, int relative,
                       lm_error *err __attribute__((unused))) {
    assert(relative >= 0 && (size_t)relative <= strlen(file));
    return LM_OK;
}

FUZZ(list) {
    LM_TRY(fuzz_stay_inside(input, err));
    return lm_list_read(fuzz_save("a.txt", input), visit, NULL, err);
}

/* A pattern, a heading to group by, then a table that is also read as a list of exclusions. */
FUZZ(rules) {
    LM_AUTO(lm_inputs) inputs = {0};
    LM_TRY(lm_inputs_find(".", &inputs, err));
    LM_AUTO_FREE char *pattern = take_text(&input);
    LM_AUTO_FREE char *heading = take_text(&input);
    lm_split_settings settings = {.panoramas.table = fuzz_save("a.csv", input)};
    settings.panoramas.patterns = (lm_texts){.items = {pattern}, .count = *pattern != 0};
    settings.panoramas.group_by = (lm_texts){.items = {heading}, .count = *heading != 0};
    LM_AUTO(lm_rules) rules = {0};
    lm_status status = lm_rules_read((lm_rule_scope){&settings}, &inputs, &rules, err);
    return lm_exclude("a.csv", &inputs, NULL, (bool[FUZZ_PICTURES]){0}, err) ? LM_BAD_DATA : status;
}

FUZZ(poses) {
    LM_TRY(fuzz_stay_inside(input, err));
    LM_AUTO(lm_mosaic_table) table = {0};
    lm_mosaic_reading how = {{60, 60}, LM_UP_Y};
    return lm_mosaic_table_read(fuzz_save("a.csv", input), &how, &table, err);
}

FUZZ(phone_log) {
    LM_TRY(fuzz_stay_inside(input, err));
    LM_AUTO(lm_policy_log) log = {0};
    return lm_policy_log_table(fuzz_save("a.csv", input), (double[]){1, 1}, &log, err);
}

FUZZ(ensemble) {
    fuzz_save(LM_DECISIONS_FILE, fuzz_take(&input));
    fuzz_save(LM_ENSEMBLE_FILE, input);
    LM_AUTO(lm_pseudo_labels) labels = {0};
    return lm_pseudo_labels_read(".", &labels, err);
}

FUZZ(video) {
    FILE *lines = fmemopen(input.data, input.size, "r");
    assert(lines);
    LM_AUTO(lm_video) video = {0};
    lm_status status = lm_video_parse(lines, "a.mp4", &video, err);
    fclose(lines);
    assert(status || (video.size.width >= 2 && video.size.height >= 2 && video.frames > 0 &&
                      video.tick >= 0 && isfinite(video.tick)));
    return status;
}

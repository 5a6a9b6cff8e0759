/* Finds recordings and their parts. */
#include "gen/paired/files.h"

#include <string.h>

#include "core/cpu.h"
#include "core/letters.h"
#include "core/loop.h"
#include "core/text.h"
#include "formats/json.h"
#include "formats/video.h"
#include "gen/config_tree.h"
#include "gen/paired/frames.h"

/* The recording's own file is looked for as one more part. */
enum { DESCRIPTION = LM_PARTS };

static const char *const usual_names[LM_PARTS + 1][5] = {
    [LM_PART_EGO] = {"ego", "egocentric", "fisheye"},
    [LM_PART_FRONT] = {"front", "frontal"},
    [LM_PART_MATTE] = {"matte", "mattes", "mask", "masks", "alpha"},
    [LM_PART_PLATE] = {"plate", "clean_plate", "background"},
    [LM_PART_LANDMARKS] = {"landmarks"},
    [DESCRIPTION] = {"recording"},
};

static bool is_yaml(const char *path) {
    return lm_text_ends_with(path, ".yaml") || lm_text_ends_with(path, ".yml");
}

static bool is_track(const char *path, bool is_folder) {
    static const char *const endings[] = {".csv", ".tsv", ".txt", ".json", ".pts"};
    for (size_t i = 0; i < LM_COUNT(endings) && !is_folder; i++)
        if (lm_text_ends_with(path, endings[i]))
            return true;
    return false;
}

static bool is_picture(const char *path, bool is_folder) {
    return !is_folder && lm_picture_is_named(path);
}

static bool suits(int part, const char *path, bool is_folder) {
    switch (part) {
    case DESCRIPTION:
        return !is_folder && is_yaml(path);
    case LM_PART_LANDMARKS:
        return is_folder || is_track(path, false);
    case LM_PART_PLATE:
        return is_picture(path, is_folder);
    default:
        return is_folder || lm_video_is_named(path) ||
               (part == LM_PART_MATTE && lm_picture_is_named(path));
    }
}

/* The part that a name stands for, or -1. */
static int part_of(const char *path, bool is_folder) {
    const char *name = lm_path_name(path), *dot = is_folder ? NULL : strrchr(name, '.');
    size_t stem = dot ? (size_t)(dot - name) : strlen(name);
    for (int part = 0; part <= DESCRIPTION; part++)
        for (size_t i = 0; i < LM_COUNT(usual_names[0]) && usual_names[part][i]; i++)
            if (strlen(usual_names[part][i]) == stem &&
                lm_case_order_n(name, usual_names[part][i], stem) == 0 &&
                suits(part, path, is_folder))
                return part;
    return -1;
}

static bool is_part(const char *path, bool is_folder) {
    return part_of(path, is_folder) >= 0;
}

/* Leaves `*found` as it is if none of the entries is that part. */
static lm_status pick(const lm_inputs *entries, int part, const char **found, lm_error *err) {
    const lm_input *first = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        const lm_input *entry = &entries->items[i];
        if (part_of(entry->file, lm_path_is_folder(entry->file)) != part)
            continue;
        if (first)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: it and %s could both be the recording's %s; remove one, or name "
                           "one in recording.yaml",
                           entry->file, first->path, usual_names[part][0]);
        first = entry;
        *found = entry->file;
    }
    return LM_OK;
}

/* One with a single camera counts, so that it is reported and not passed over. */
static bool is_recording(const char *path, bool is_folder) {
    LM_AUTO(lm_inputs) entries = {0};
    if (!is_folder || lm_inputs_list(path, is_part, &entries, &(lm_error){0}))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        int part = part_of(entries.items[i].file, lm_path_is_folder(entries.items[i].file));
        if (part <= LM_PART_FRONT || part == DESCRIPTION)
            return true;
    }
    return false;
}

static lm_status find(const char *place, lm_inputs *inputs, lm_error *err) {
    LM_AUTO_FREE char *real = realpath(place, NULL);
    if (!real)
        return LM_FAIL_ERRNO(err, "%s: cannot open it", place);
    bool is_folder = lm_path_is_folder(place);
    size_t before = inputs->count;
    /* Its real name is the same however it was typed, and when the plan gives it back. */
    if (is_folder ? is_recording(place, true) : is_yaml(place))
        return lm_inputs_add(inputs, real, (int)(lm_path_name(real) - real), err);
    if (is_folder)
        LM_TRY(lm_inputs_walk(place, is_recording, inputs, err));
    if (inputs->count == before)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no recording is there; name a folder with ego.mp4 and front.mp4, or "
                       "with the frame folders ego and front, or a YAML file such as "
                       "{ego: {file: a.mp4}, front: {file: b.mp4}}",
                       place);
    return LM_OK;
}

const lm_medium lm_recordings = {"recording", "recordings", "", 3, find};

static lm_status describe(const char *path, lm_recording_settings *settings,
                          lm_recording_files *files, lm_error *err) {
    LM_AUTO(lm_bytes) bytes = {0};
    lm_yaml_node *map, tree = {LM_YAML_MAP};
    LM_TRY(lm_file_read(path, LM_YAML_MAX_BYTES, &bytes, err));
    LM_TRY(lm_yaml_parse(&files->document, bytes.data, bytes.size, path, &map, err));
    LM_TRY(lm_config_merge(&files->document, lm_recording_options, (lm_config_layer){map, path},
                           &tree, err));
    json_auto_t *resolved = json_object();
    LM_TRY(lm_config_bind(lm_recording_options, &tree, settings, resolved, err));
    LM_AUTO_FREE char *text = json_dumps(resolved, LM_JSON_STYLE);
    if (!text)
        return LM_FAIL_MEMORY(err);
    files->hash = lm_hash_bytes(text, strlen(text));
    return LM_OK;
}

/* A frame's name counts too, since it says when the frame was taken. */
static lm_status hash_file(const lm_input *file, bool named, lm_hash *hash, lm_error *err) {
    LM_TRY(lm_input_check(file->file, &(struct stat){0}, err));
    LM_TRY(lm_file_hash(file->file, hash, err));
    if (named)
        *hash = lm_hash_join(*hash, lm_hash_bytes(file->path, strlen(file->path)));
    return LM_OK;
}

static lm_status hash_part(const lm_inputs *part, int threads, lm_hash *hash, lm_error *err) {
    LM_AUTO_FREE lm_hash *hashes = lm_alloc_zeroed(part->count, sizeof *hashes);
    if (!hashes)
        return LM_FAIL_MEMORY(err);
    bool many = part->count > 1;
    lm_loop loop = {.count = (int64_t)part->count, .err = err};
#pragma omp parallel num_threads(many ? threads : 1)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = hash_file(&part->items[turn.index], many, &hashes[turn.index], &turn.err);
    *hash = lm_hash_join(*hash, lm_hash_bytes(hashes, part->count * sizeof *hashes));
    return loop.status;
}

lm_status lm_recording_files_find(const char *place, int threads, lm_recording_settings *settings,
                                  lm_recording_files *files, lm_error *err) {
    LM_TRY(lm_input_check(place, &(struct stat){0}, err));
    LM_AUTO(lm_inputs) entries = {0};
    const char *description = lm_path_is_folder(place) ? NULL : place;
    if (!description)
        LM_TRY(lm_inputs_list(place, is_part, &entries, err));
    LM_TRY(pick(&entries, DESCRIPTION, &description, err));
    if (description)
        LM_TRY(describe(description, settings, files, err));
    const char *paths[LM_PARTS] = {settings->ego.file, settings->front.file, settings->matte,
                                   settings->plate, settings->landmarks};
    for (int part = 0; part < LM_PARTS; part++) {
        if (!paths[part])
            LM_TRY(pick(&entries, part, &paths[part], err));
        const char *name = usual_names[part][0];
        if (!paths[part] && part <= LM_PART_FRONT)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: it has no %s video; add %s.mp4 or a folder %s, or give %s.file in "
                           "recording.yaml",
                           place, name, name, name, name);
        if (paths[part])
            LM_TRY(lm_frames_list(paths[part], part == LM_PART_LANDMARKS ? is_track : is_picture,
                                  &files->parts[part], err));
        LM_TRY(hash_part(&files->parts[part], lm_cpu_threads(threads), &files->hash, err));
    }
    return LM_OK;
}

void lm_recording_files_free(lm_recording_files *files) {
    lm_yaml_free(&files->document);
    for (int part = 0; part < LM_PARTS; part++)
        lm_inputs_free(&files->parts[part]);
}

#include <stdio.h>
#include <string.h>

#include "cli/lighting.h"
#include "core/rotation.h"
#include "core/tone.h"
#include "formats/lights_json.h"
#include "formats/panorama.h"
#include "gen/phone/mosaic_finish.h"
#include "gen/phone/mosaic_table.h"

typedef struct {
    lm_mosaic_settings settings;
    lm_mosaic_reading reading;
    const char *table, *out, *estimate, *lights, *partial, *mask, *steps;
    double headroom;
    int count;
    bool json;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("table", TEXT, table, NULL, "a CSV file of photographs and poses"),
     .value_name = "TABLE", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "the HDR map to write"),
    {OPTION("front-fov", REAL, reading.fovs[1], NULL,
            "degrees along the long side, unless the table says; else from Exif"),
     .min = 5, .max = 160},
    {OPTION("back-fov", REAL, reading.fovs[0], NULL, "the same for the back camera"), .min = 5,
     .max = 160},
    {OPTION("face", FLAG, reading.face, NULL, "the poses are of a still head, not of the phone")},
    {OPTION("up", CHOICE, reading.up, "unset",
            "the upward axis of the world of the table's quaternions"),
     .choices = LM_UP_AXES},
    {OPTION("mirrored", FLAG, reading.mirrored, NULL,
            "the front pictures were saved as in a mirror")},
    LM_MOSAIC_OPTIONS,
    {OPTION("estimate", TEXT, estimate, NULL,
            "a map of any size, such as a model's, for what is unseen"),
     .value_name = "FILE"},
    {OPTION("lights", TEXT, lights, NULL, "lights to add, as `lightmill lights --json` lists them"),
     .value_name = "FILE"},
    {OPTION("headroom", REAL, headroom, LM_QUOTE(LM_MOSAIC_HEADROOM),
            "without --lights, the stops by which a clipped lamp is brightened"),
     .max = LM_MOSAIC_MAX_HEADROOM},
    {OPTION("count", INT, count, "5", "the most directional lights to report"),
     .max = LM_MAX_LIGHTS},
    {OPTION("partial", TEXT, partial, NULL, "write what was seen, and black elsewhere"),
     .value_name = "FILE"},
    {OPTION("mask", TEXT, mask, NULL, "write 1 where the map was seen"), .value_name = "FILE"},
    {OPTION("steps", TEXT, steps, NULL, "write the partial map after each photograph, as PNG"),
     .value_name = "DIR"},
    LM_JSON_OPTION(arguments),
    {0}};

/* Up to `channels` from `first` on. A PNG or JPEG of colour is as bright as the first photograph.
 */
static lm_status write_part(const lm_mosaic *mosaic, const lm_image *image, int first, int channels,
                            const char *path, lm_error *err) {
    LM_AUTO(lm_image) part = {0};
    lm_array array = lm_array_of(image);
    array.values += first * array.channel, array.channels = channels;
    LM_TRY(lm_array_copy(&array, &part, err));
    if (channels == 3 && lm_picture_is_display(path))
        lm_tone_map(&part, exp(-mosaic->frames[0].log_gain.y), LM_TONE_CLIP);
    return lm_picture_write(path, &part, &(lm_write_options){.data = channels == 1}, err);
}

static lm_status write_seen(lm_mosaic *mosaic, const char *partial, const char *mask,
                            lm_error *err) {
    LM_AUTO(lm_image) seen = {0};
    LM_TRY(partial || mask ? lm_mosaic_seen(mosaic, &seen, err) : LM_OK);
    LM_TRY(partial ? write_part(mosaic, &seen, 0, 3, partial, err) : LM_OK);
    return mask ? write_part(mosaic, &seen, 3, 1, mask, err) : LM_OK;
}

static lm_status merge(const arguments *args, const lm_mosaic_entry *entry, lm_mosaic *mosaic,
                       lm_error *err) {
    lm_status status = lm_mosaic_add_entry(mosaic, entry, err);
    if (status != LM_OK)
        lm_error_prefix(err, "%s:%d", args->table, entry->line);
    if (status != LM_OK || !args->steps)
        return status;
    LM_AUTO_FREE char *path = lm_format("%s/step-%04d.png", args->steps, mosaic->count);
    return path ? write_seen(mosaic, path, NULL, err) : LM_FAIL_MEMORY(err);
}

static double correction(const lm_mosaic_frame *frame) {
    return lm_vec3_length(lm_mat3_between(frame->given, frame->rotation)) / LM_DEGREE;
}

static json_t *photos_json(const lm_mosaic_table *table, const lm_mosaic *mosaic) {
    json_auto_t *list = json_array();
    for (int i = 0; i < mosaic->count; i++) {
        const lm_mosaic_frame *f = &mosaic->frames[i];
        const double(*r)[3] = f->rotation.m;
        json_t *photo =
            json_pack("{ss ss s[ooo] sf s[fff] si}", "path", table->entries[i].path, "camera",
                      f->front ? "front" : "back", "rotation", lm_json_numbers(r[0], 3),
                      lm_json_numbers(r[1], 3), lm_json_numbers(r[2], 3), "correction_degrees",
                      correction(f), "gain", exp(f->log_gain.x), exp(f->log_gain.y),
                      exp(f->log_gain.z), "matches", f->matches);
        if (json_array_append_new(list, photo) != 0)
            return NULL;
    }
    return json_incref(list);
}

static lm_status report(const arguments *args, const lm_mosaic_table *table,
                        const lm_mosaic *mosaic, const lm_image *map, double coverage,
                        lm_error *err) {
    if (args->json) {
        json_auto_t *all =
            json_pack("{sf so}", "coverage", coverage, "photographs", photos_json(table, mosaic));
        return all ? lm_report_lighting(map, args->count, all, err) : LM_FAIL_MEMORY(err);
    }
    puts("matches  turned   stops  photograph");
    for (int i = 0; i < mosaic->count; i++)
        printf("%7d %7.2f %7.2f  %s\n", mosaic->frames[i].matches, correction(&mosaic->frames[i]),
               mosaic->frames[i].log_gain.y / log(2), table->entries[i].path);
    printf("\n%.1f%% of the sphere was seen\n\n", 100 * coverage);
    return lm_report_lighting(map, args->count, NULL, err);
}

static void note_doubts(const arguments *args, const lm_mosaic_table *table,
                        const lm_mosaic *mosaic, const lm_progress *progress) {
    int unmatched = 0, bare = 0;
    for (int i = 0; i < mosaic->count; i++) {
        const lm_mosaic_entry *entry = &table->entries[i];
        unmatched += !mosaic->frames[i].matches;
        bare += entry->photo.face && entry->photo.front && !entry->mask && !entry->photo.head.z;
    }
    if (unmatched && mosaic->link_count > mosaic->count / 2 && args->settings.pose_error > 0)
        lm_progress_note(
            progress,
            "%d of %d photographs share no corners with another; if they overlap and have texture, "
            "check the field of view, the angles' signs, --mirrored and --pose-error",
            unmatched, mosaic->count);
    if (bare)
        lm_progress_note(progress,
                         "%d front photographs have no mask or head position, so a person in them "
                         "is part of the map",
                         bare);
}

/* All that can fail quickly does so before the photographs are decoded. */
static lm_status check_outputs(const arguments *args, const lm_mosaic_table *table, lm_error *err) {
    const char *outputs[] = {args->out, args->partial, args->mask};
    for (size_t k = 0; k < LM_COUNT(outputs); k++) {
        if (!outputs[k])
            continue;
        LM_TRY(lm_picture_check_name(outputs[k], err));
        LM_AUTO_FREE char *real = realpath(outputs[k], NULL);
        for (int i = 0; real && i < 2 * table->count; i++) {
            const char *given = i % 2 ? table->entries[i / 2].mask : table->entries[i / 2].path;
            LM_AUTO_FREE char *input = given ? realpath(given, NULL) : NULL;
            if (input && !strcmp(input, real))
                return LM_FAIL(
                    err, LM_BAD_USAGE,
                    "%s is in the table, and would be overwritten; write to another name",
                    outputs[k]);
        }
    }
    return args->steps ? lm_folder_create(args->steps, err) : LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_mosaic_table) table = {0};
    LM_AUTO(lm_panorama) estimate = {0};
    lm_lights lights;
    LM_TRY(lm_mosaic_table_read(args->table, &args->reading, &table, err));
    LM_TRY(check_outputs(args, &table, err));
    LM_TRY(args->lights ? lm_lights_read(args->lights, &lights, err) : LM_OK);
    if (args->estimate)
        LM_TRY(lm_panorama_read(args->estimate,
                                &(lm_panorama_options){args->settings.width, .allow_ldr = true},
                                &estimate, err));

    LM_AUTO(lm_mosaic) mosaic = {args->settings};
    const lm_progress *progress = lm_terminal_progress();
    for (int i = 0; i < table.count; i++) {
        LM_TRY(merge(args, &table.entries[i], &mosaic, err));
        if (!lm_progress_step(progress, "photographs", i + 1, table.count))
            return LM_FAIL(err, LM_STOPPED, "stopped before the map was written");
    }
    LM_TRY(lm_mosaic_settle(&mosaic, err));
    note_doubts(args, &table, &mosaic, progress);

    LM_AUTO(lm_image) map = {0};
    double coverage;
    lm_mosaic_finishing how = {args->estimate ? &estimate.radiance : NULL,
                               args->lights ? &lights : NULL, args->headroom};
    LM_TRY(lm_mosaic_finish(&mosaic, &how, &map, &coverage, err));
    LM_TRY(write_part(&mosaic, &map, 0, 3, args->out, err));
    LM_TRY(write_seen(&mosaic, args->partial, args->mask, err));
    return report(args, &table, &mosaic, &map, coverage, err);
}

LM_COMMAND(.name = "stitch",
           .summary = "Build an HDR map and its lights from a phone's own photographs.",
           .details = "TABLE has a header such as image,camera,yaw,pitch,roll: a file, front or "
                      "back, and the phone's\n"
                      "rough pose in degrees. Poses are refined wherever photographs overlap and "
                      "have texture.",
           .example = "lightmill stitch poses.csv --front-fov 70 --back-fov 120 -o room.exr",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

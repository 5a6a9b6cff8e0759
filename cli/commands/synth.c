#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "formats/lights_json.h"
#include "formats/picture.h"
#include "gen/synth.h"

typedef struct {
    const char *out;
    int count, format, threads;
    int64_t seed;
    lm_size size;
    bool force, json;
} arguments;

static const lm_option options[] = {
    LM_OUTPUT_OPTION(arguments, "DIR", "the folder for the panoramas and their lights"),
    {LM_OPTION("count", INT, arguments, count, "12", "how many panoramas"), .min = 1,
     .max = 100000},
    {LM_OPTION("seed", LONG, arguments, seed, "1", "another seed gives other scenes"), .max = 1e15},
    {LM_OPTION("size", SIZE, arguments, size, "1024x512", "twice as wide as high")},
    {LM_OPTION("format", CHOICE, arguments, format, "exr", "the kind of file"),
     .choices = "exr|hdr|pfm"},
    {LM_OPTION("force", FLAG, arguments, force, NULL, "replace files of the same names")},
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0}};

/* The two files of one scene. */
typedef struct {
    lm_synth_key key;
    char *picture, *lights;
} scene;

static void scene_free(scene *s) {
    free(s->picture);
    free(s->lights);
}

static lm_status name_scene(const arguments *args, int index, scene *s, lm_error *err) {
    s->key = (lm_synth_key){args->seed, index};
    LM_AUTO_FREE char *stem = lm_format("%s/seed%" PRId64 "-%05d-%s", args->out, args->seed, index,
                                        lm_synth_kind(s->key));
    if (!stem)
        return LM_FAIL_MEMORY(err);
    int length;
    const char *format =
        lm_option_choice(lm_options_find(options, "format"), args->format, &length);
    s->picture = lm_format("%s.%.*s", stem, length, format);
    s->lights = lm_format("%s.json", stem);
    return s->picture && s->lights ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status check_names_are_free(const arguments *args, lm_error *err) {
    for (int i = 0; i < args->count; i++) {
        LM_AUTO(scene) s = {0};
        LM_TRY(name_scene(args, i, &s, err));
        const char *path = lm_path_exists(s.picture) ? s.picture : s.lights;
        if (lm_path_exists(path))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s already exists; give another --out or --seed, or --force to "
                           "replace it",
                           path);
    }
    return LM_OK;
}

/* Adds what it wrote to `written`. */
static lm_status write_scene(const arguments *args, int index, json_t *written, lm_error *err) {
    LM_AUTO(scene) s = {0};
    LM_AUTO(lm_image) map = {0};
    lm_lights known;
    LM_TRY(name_scene(args, index, &s, err));
    LM_TRY(lm_synth_render(s.key, args->size, args->threads, &map, &known, err));
    json_auto_t *truth = json_pack("{ss ss sI si so}", "panorama", lm_path_name(s.picture), "kind",
                                   lm_synth_kind(s.key), "seed", (json_int_t)args->seed, "index",
                                   index, "lights", lm_lights_json(&known));
    LM_TRY(lm_json_write(s.lights, truth, err));
    LM_TRY(lm_picture_write(s.picture, &map, NULL, err));
    return json_array_append(written, truth) == 0 ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(lm_synth_check_size(args->size, err));
    if (!args->force)
        LM_TRY(check_names_are_free(args, err));
    LM_TRY(lm_folder_create(args->out, err));
    const lm_progress *progress = lm_terminal_progress();
    json_auto_t *written = json_array();
    for (int i = 0; i < args->count; i++) {
        LM_TRY(write_scene(args, i, written, err));
        if (!lm_progress_step(progress, "panoramas", i + 1, args->count))
            return LM_FAIL(err, LM_STOPPED, "stopped after %d panoramas", i + 1);
    }
    if (args->json)
        return lm_print_json(json_pack("{sO}", "panoramas", written), err);
    printf("wrote %d panorama%s to %s, each with its lights in a JSON file\n", args->count,
           args->count == 1 ? "" : "s", args->out);
    return LM_OK;
}

LM_COMMAND(.name = "synth", .summary = "Make HDR panoramas of rooms and skies with known lights.",
           .example = "lightmill synth --out panoramas --count 12 --seed 1 --size 1024x512",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include <stdio.h>

#include "cli/command.h"
#include "formats/panorama.h"
#include "gen/paired/simulate.h"

typedef struct {
    const char *panorama, *model, *out;
    int64_t seed;
    int person, threads;
    lm_recording_format format;
    bool json;
    lm_simulation_settings settings;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, arguments, key, __VA_ARGS__)
static lm_option options[32] = {
    {OPTION(panorama, TEXT, NULL, "the room, and its light"), .value_name = "PANORAMA",
     .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "DIR", "a new folder for the recording and truth.json"),
    {OPTION(model, TEXT, "builtin", "a face model that 'face build' wrote"), .value_name = "FILE"},
    {OPTION(seed, LONG, "0", "with the panorama, chooses the face and what it does"), .max = 1e15},
    {OPTION(person, INT, "0", "0 is the one that 'gen paired --subjects builtin' films"),
     .max = 1e6},
    {OPTION(format, CHOICE, "png", "folders of frames, or videos"),
     .choices = LM_RECORDING_FORMATS},
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
};

__attribute__((constructor)) static void add_settings(void) {
    lm_command_adopt(options, lm_simulation_options, offsetof(arguments, settings));
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_face_model) model = {0};
    LM_AUTO(lm_panorama) room = {0};
    LM_AUTO(lm_footage) footage = {0};
    lm_simulation_plan plan = {&args->settings, &model, &room.radiance, args->seed};
    LM_TRY(lm_face_model_open(args->model, &model, err));
    lm_status status = lm_simulation_check(&plan, err);
    if (status == LM_BAD_DATA)
        lm_error_prefix(err, "%s", args->model);
    LM_TRY(status);
    lm_panorama_options reading = {LM_SIMULATION_PANORAMA_WIDTH, true,
                                   lm_cpu_threads(args->threads)};
    LM_TRY(lm_panorama_read(args->panorama, &reading, &room, err));
    lm_hash hash;
    LM_TRY(lm_file_hash(args->panorama, &hash, err));
    plan.person = hash.low + (uint64_t)args->person;
    if ((status = lm_simulate(&plan, &footage, err)) == LM_BAD_DATA)
        lm_error_prefix(err, "%s", args->panorama);
    LM_TRY(status);
    LM_TRY(lm_simulation_save(&footage, args->out, args->format, args->threads,
                              lm_terminal_progress(), err));
    if (args->json)
        return lm_print_json(lm_simulation_truth(&footage), err);
    printf("wrote %d frontal and %d head-worn frames to %s, with the truth in truth.json\n",
           footage.reels[LM_REEL_FRONT].frames, footage.reels[LM_REEL_EGO].frames, args->out);
    return LM_OK;
}

LM_COMMAND(.name = "face record",
           .summary = "Film a talking model face with a head-worn fisheye and a frontal camera.",
           .details = "The folder is a recording for 'gen paired', and its truth is known.",
           .example = "lightmill face record room.exr --frames 300 --format mp4 -o anna",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

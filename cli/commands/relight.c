#include "cli/command.h"
#include "relight/drift_json.h"
#include "relight/prints.h"

typedef struct {
    const char *capture, *panorama, *out, *camera;
    double yaw, pitch, fov, exposure;
    int turntable, threads;
    lm_folder_options folder;
    bool background, allow_ldr, json;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("capture", TEXT, capture, NULL, "a folder of one-light images, or a pack"),
     .value_name = "CAPTURE", .positional = true, .required = true},
    {OPTION("panorama", TEXT, panorama, NULL, "an HDR lat-long picture"), .value_name = "FILE",
     .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "the picture to write"),
    {OPTION("yaw", REAL, yaw, "0", "degrees that the camera and stage turn to the right")},
    {OPTION("pitch", REAL, pitch, "0", "degrees that they tilt up")},
    {OPTION("camera", TEXT, camera, NULL, "which of the capture's cameras, if not the first"),
     .value_name = "NAME"},
    {OPTION("turntable", INT, turntable, "0", "write a whole turn in this many numbered frames"),
     .max = LM_MAX_FRAMES},
    {OPTION("background", FLAG, background, NULL, "show the panorama behind the subject")},
    {OPTION("fov", REAL, fov, "0",
            "degrees of background along the long side; 0 is the capture's, or 40"),
     .max = 179},
    {OPTION("exposure", REAL, exposure, "0", "stops to brighten by"), .min = -32, .max = 32},
    {OPTION("allow-ldr", FLAG, allow_ldr, NULL,
            "accept an integer panorama, whose lights are clipped")},
    LM_FOLDER_OPTIONS(arguments, folder),
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status report(const arguments *args, const lm_sitter *sitter, const lm_prints *prints,
                        lm_error *err) {
    const lm_view *view = sitter->view;
    int frames = LM_MAX(args->turntable, 1);
    double left_out = 0;
    for (int i = 0; i < frames; i++)
        left_out += prints->left_out[i] / frames;
    if (args->json)
        return lm_print_json(json_pack("{si sf so so sf}", "lamps", view->lamp_count, "left_out",
                                       left_out, "left_out_by_frame",
                                       lm_json_numbers(prints->left_out, frames), "drift",
                                       lm_drift_json(view->drift), "exposure", prints->exposure),
                             err);
    if (left_out > 0)
        lm_progress_note(sitter->progress,
                         "%.1f%% of the panorama's light comes from where the capture has no "
                         "lamps, and is left out",
                         100 * left_out);
    if (view->drift.frames)
        lm_progress_note(sitter->progress, "alignment cut the drift from %.2f to %.2f pixels",
                         view->drift.before, view->drift.left);
    return LM_OK;
}

static lm_status set_up(const arguments *args, lm_sitter *sitter, lm_sitting *sitting,
                        lm_error *err) {
    lm_folder_options folder = args->folder;
    folder.threads = lm_cpu_threads(args->threads);
    folder.progress = lm_terminal_progress();
    LM_AUTO(lm_panorama) panorama = {0};
    lm_panorama_options reading = {.allow_ldr = args->allow_ldr, .threads = folder.threads};
    LM_TRY(lm_panorama_read(args->panorama, &reading, &panorama, err));
    LM_TRY(lm_sitter_open(args->capture, args->camera, &folder, sitter, err));
    lm_sitting_options pose = {args->yaw * LM_DEGREE, args->pitch * LM_DEGREE, args->background,
                               args->fov * LM_DEGREE};
    return lm_sitting_start(sitter, &panorama, pose, sitting, err);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(lm_picture_check_name(args->out, err));
    LM_AUTO(lm_sitter) sitter = {0};
    LM_AUTO(lm_sitting) sitting = {0};
    LM_TRY(set_up(args, &sitter, &sitting, err));
    lm_prints prints;
    LM_TRY(args->turntable ? lm_print_turntable(&sitting, args->out, args->turntable,
                                                args->exposure, &prints, err)
                           : lm_print_still(&sitting, args->out, args->exposure, &prints, err));
    return report(args, &sitter, &prints, err);
}

LM_COMMAND(.name = "relight", .summary = "Light a captured subject with a panorama.",
           .details =
               "EXR, Radiance, PFM and TIFF hold linear light, times the matte. PNG and JPEG are\n"
               "metered on the subject. Without --background, EXR, TIFF and PNG keep the matte.",
           .example =
               "lightmill relight anna --panorama street.exr --yaw 40 --background -o anna.jpg",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include <stdio.h>

#include "cli/matte.h"
#include "formats/json.h"
#include "relight/folder_plates.h"

typedef struct {
    const char *capture, *image, *plate, *out, *foreground;
    lm_transfer transfer;
    bool force, json;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("capture", TEXT, arguments, capture, NULL,
               "in place of --image and --plate, a folder of cameras that each have both"),
     .value_name = "CAPTURE", .positional = true},
    LM_FILE_OPTION("image", arguments, image, false, "the photograph of the subject"),
    LM_FILE_OPTION("plate", arguments, plate, false, "the same view without the subject"),
    {LM_OPTION("out", TEXT, arguments, out, NULL,
               "the matte, with no curve; for a capture, a folder to use in place of its own"),
     .letter = 'o', .value_name = "PATH"},
    {LM_OPTION("force", FLAG, arguments, force, NULL, "replace the mattes that a capture has")},
    LM_MATTE_COMMON_OPTIONS(arguments),
    {0}};

static json_t *report_json(const lm_plate_report *r) {
    return json_pack("{so s[ff] sf sf sf sf sf si sf sb}", "gain", lm_json_numbers(r->gain, 3),
                     "shift", r->shift_x, r->shift_y, "roll", r->roll / LM_DEGREE, "zoom", r->zoom,
                     "noise", r->noise, "subject", r->subject, "shadow", r->shadow, "iterations",
                     r->solver.iterations, "residual", r->solver.residual, "converged",
                     r->solver.converged);
}

static lm_status write_matte(const char *path, const lm_plate_matte *matte, lm_error *err) {
    if (matte->report.zoom > 0 && matte->report.subject < 1e-4)
        fprintf(stderr, "warning: %s is empty: the image shows nothing that the plate lacks\n",
                path);
    if (lm_plate_matched(&matte->report) < 0.1)
        fprintf(stderr,
                "warning: %s rests on the %.0f%% of the frame that matches the plate; check that "
                "the plate shows the same view\n",
                path, 100 * lm_plate_matched(&matte->report));
    return lm_picture_write(path, &matte->alpha, &(lm_write_options){true, 16}, err);
}

static lm_status run_pair(const arguments *args, int threads, lm_error *err) {
    if (!args->image || !args->plate || !args->out)
        return LM_FAIL(err, LM_BAD_USAGE, "give --image, --plate and --out, or a capture's folder");
    LM_AUTO(lm_matte_files) files = {{args->image, args->plate}, args->out, args->foreground};
    LM_AUTO(lm_plate_matte) matte = {0};
    LM_TRY(lm_matte_files_read(&files, args->transfer, threads, err));
    LM_TRY(
        lm_matte_plate(&files.frames[0], &files.frames[1], args->foreground, threads, &matte, err));
    LM_TRY(write_matte(args->out, &matte, err));
    LM_AUTO(lm_picture) subject = {lm_image_take(&matte.foreground)};
    LM_TRY(args->foreground ? lm_matte_write_subject(args->foreground, &subject, err) : LM_OK);
    const lm_plate_report *r = &matte.report;
    const char *curve = lm_matte_files_curve(&files);
    if (args->json) {
        json_auto_t *result = report_json(r);
        return json_object_set_new(result, "transfer", json_string(curve)) == 0
                   ? lm_print_json(json_incref(result), err)
                   : LM_FAIL_MEMORY(err);
    }
    printf("transfer  %s\ngain      %.4f %.4f %.4f\n"
           "shift     %.2f %.2f pixels, roll %.3f degrees, zoom %.4f\nnoise     %.2f%%\n"
           "subject   %.1f%% of the frame\nshadow    %.1f%% of the background\n",
           curve, r->gain[0], r->gain[1], r->gain[2], r->shift_x, r->shift_y, r->roll / LM_DEGREE,
           r->zoom, 100 * r->noise, 100 * r->subject, 100 * r->shadow);
    return LM_OK;
}

/* To free(). A matte that is replaced keeps its name, since a camera may have only one. */
static char *matte_path(const arguments *args, const lm_plate_camera *camera) {
    if (args->out)
        return lm_format("%s/%s%salpha.png", args->out, camera->name, *camera->name ? "/" : "");
    return camera->matte ? lm_format("%s", camera->matte)
                         : lm_format("%s/alpha.png", camera->folder);
}

static bool is_kept(const arguments *args, const lm_plate_camera *camera) {
    return camera->matte && !args->out && !args->force;
}

static lm_status check_camera(const arguments *args, const lm_plate_camera *camera, lm_error *err) {
    LM_AUTO_FREE char *path = matte_path(args, camera);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (is_kept(args, camera))
        return LM_OK;
    if (!args->force && lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s already exists; give another --out, or --force to replace it", path);
    return lm_plate_camera_check(camera, err);
}

static lm_status run_camera(const arguments *args, const lm_plate_folder *folder, int index,
                            json_t *results, lm_error *err) {
    const lm_plate_camera *camera = &folder->cameras[index];
    LM_AUTO_FREE char *path = matte_path(args, camera),
                      *parent = path ? lm_path_folder(path) : NULL;
    if (!parent)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_plate_matte) matte = {0};
    const bool kept = is_kept(args, camera), plated = !kept && !camera->backlit;
    if (!kept) {
        LM_TRY(lm_plate_folder_matte(folder, index, lm_cpu_threads(args->threads), &matte, err));
        LM_TRY(lm_folder_create(parent, err));
        LM_TRY(write_matte(path, &matte, err));
    }
    if (!args->json) {
        lm_terminal_clear();
        printf(kept ? "kept %s, which --force would replace\n" : "wrote %s\n", path);
        return LM_OK;
    }
    json_t *result = json_pack("{ss ss ss so*}", "name", camera->name, "matte", path, "method",
                               kept     ? "kept"
                               : plated ? "plate"
                                        : "ratio",
                               "found", plated ? report_json(&matte.report) : NULL);
    return json_array_append_new(results, result) == 0 ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (!args->capture)
        return run_pair(args, lm_cpu_threads(args->threads), err);
    if (args->image || args->plate || args->foreground)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--image, --plate and --foreground are for one photograph; leave them out, "
                       "or leave out %s",
                       args->capture);
    LM_AUTO(lm_plate_folder) folder = {0};
    LM_TRY(lm_plate_folder_open(args->capture, args->transfer, &folder, err));
    for (int i = 0; i < folder.count; i++)
        LM_TRY(check_camera(args, &folder.cameras[i], err));
    const lm_progress *progress = lm_terminal_progress();
    json_auto_t *results = json_array();
    for (int i = 0; i < folder.count; i++) {
        LM_TRY(run_camera(args, &folder, i, results, err));
        if (!lm_progress_step(progress, "cameras", i + 1, folder.count))
            return LM_FAIL(err, LM_STOPPED, "stopped after %d cameras", i + 1);
    }
    return args->json ? lm_print_json(json_pack("{sO}", "cameras", results), err) : LM_OK;
}

LM_COMMAND(.name = "matte plate",
           .summary = "Make a matte from a photograph and a clean plate, or one for each camera.",
           .details = "Noise, exposure, a small movement and the subject's shadow are measured and "
                      "corrected.\nEach camera of a capture gets an alpha.png, which `relight` and "
                      "`pack` then read.",
           .example = "lightmill matte plate --image anna.jpg --plate empty.jpg -o alpha.png",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

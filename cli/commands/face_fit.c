#include <stdio.h>

#include "cli/fitted.h"
#include "formats/mesh_write.h"

typedef enum { HIGHLIGHTS_AUTO, HIGHLIGHTS_SOFT, HIGHLIGHTS_STRAIGHT } highlights;

typedef struct {
    const char *photo, *out, *model, *landmarks, *mesh;
    double pose[3], fov;
    lm_fit_options fit;
    lm_transfer transfer;
    highlights highlights;
    int threads;
    bool json;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("photo", TEXT, photo, NULL, "a picture of a face"), .value_name = "PHOTO",
     .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "the fit, as JSON"),
    {OPTION("model", PATH, model, NULL, "what 'face build' wrote; else the built-in model")},
    {OPTION("landmarks", PATH, landmarks, NULL, "the face's 68 landmarks: .pts, CSV or JSON")},
    {OPTION("box", REALS, fit.box, NULL,
            "instead, the face's left, top, width and height, from brows to chin"),
     .count = 4, .min = -1e6, .max = 1e6},
    {OPTION("pose", REALS, pose, NULL, "its yaw, pitch and roll in degrees; else by the landmarks"),
     .count = 3, .min = -180, .max = 180},
    {OPTION("method", CHOICE, fit.method, "pixels", "how to fit"), .choices = LM_FIT_METHODS},
    {OPTION("components", INT, fit.components, "0", "of identity; 0 is 80, or 5 the classic way"),
     .max = 192},
    {OPTION("rounds", INT, fit.rounds, "6", "of the classic way's search"), .min = 1, .max = 20},
    {OPTION("fov", REAL, fov, "0", "degrees along the long side; 0 takes Exif's, or fits it"),
     .max = 150},
    {OPTION("skin-tone", REAL, fit.skin_tone, NULL,
            "0 is very light, 1 very dark (default as it looks, or 0.2 in a float file)"),
     .max = 1},
    {OPTION("transfer", CHOICE, transfer, "auto", "what an integer file's codes mean"),
     .choices = LM_TRANSFERS},
    {OPTION("highlights", CHOICE, highlights, "auto",
            "whether they roll off; auto says so of 8 and 16-bit files that are not linear"),
     .choices = "auto|soft|straight"},
    {OPTION("mesh", PATH, mesh, NULL, "also write the fitted head, in metres, as OBJ or PLY")},
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status check(const arguments *args, lm_error *err) {
    const char *inputs[] = {args->photo, args->model, args->landmarks, args->mesh};
    LM_TRY(lm_path_check_output(args->out, inputs, 4, err));
    LM_TRY(args->mesh ? lm_path_check_output(args->mesh, inputs, 3, err) : LM_OK);
    if (lm_picture_is_named(args->out) || lm_mesh_check_name(args->out, err) == LM_OK)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a fit is JSON; name it so, and a mesh with --mesh",
                       args->out);
    if (!args->landmarks == !(args->fit.box[2] > 0 && args->fit.box[3] > 0))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "say where the face is, with either --landmarks or a --box that has a size");
    if (args->fov > 0 && args->fov < 1)
        return LM_FAIL(err, LM_BAD_USAGE, "--fov: give degrees, from 1 to 150");
    return args->mesh ? lm_mesh_check_name(args->mesh, err) : LM_OK;
}

static lm_status read_landmarks(const char *path, const lm_image *photo, lm_landmarks *landmarks,
                                lm_error *err) {
    LM_TRY(lm_landmarks_read(path, landmarks, err));
    if (landmarks->frames != 1)
        return LM_FAIL(err, LM_BAD_DATA, "%s holds %d faces or frames; keep the one to fit", path,
                       landmarks->frames);
    if (landmarks->count != LM_FACE_LANDMARKS)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s holds %d landmarks; give Multi-PIE's %d, with nan for any that is unknown", path,
            landmarks->count, LM_FACE_LANDMARKS);
    lm_landmarks_to_pixels(landmarks, (lm_size){photo->width, photo->height});
    return LM_OK;
}

static lm_status write_mesh(const char *path, const lm_fitted *f, lm_error *err) {
    LM_AUTO(lm_surface) surface = {0};
    LM_TRY(lm_face_surface(&f->source.model, &f->fit.weights, &surface, err));
    lm_face_fit_tint(&f->fit, &surface);
    return lm_mesh_write(path, &surface, err);
}

static lm_status report(const arguments *args, const lm_fitted *f, lm_error *err) {
    const lm_face_fit *fit = &f->fit;
    if (args->json)
        return lm_print_json(lm_face_fit_json(fit, &f->source.model), err);
    double angles[3];
    lm_pose_angles(&fit->pose.rotation, angles);
    printf("pose       yaw %.1f, pitch %.1f, roll %.1f degrees, %.2f m away\n",
           angles[0] / LM_DEGREE, angles[1] / LM_DEGREE, angles[2] / LM_DEGREE,
           lm_vec3_length(fit->pose.translation));
    if (args->landmarks)
        printf("landmarks  missed by a median of %.1f pixels\n", fit->landmark_miss);
    printf("pixels     missed by a median of %.1f%%\n", 100 * fit->pixel_miss);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(check(args, err));
    LM_AUTO(lm_fitted) f = {0};
    LM_AUTO(lm_landmarks) landmarks = {0};
    LM_TRY(lm_fitted_start(&f, args->photo, args->model, args->transfer, err));
    if (args->landmarks)
        LM_TRY(read_landmarks(args->landmarks, &f.photo.image, &landmarks, err));
    lm_fit_options fit = args->fit;
    fit.landmarks = landmarks.points;
    fit.posed = lm_command_was_given("pose");
    for (int k = 0; k < 3; k++)
        fit.angles[k] = args->pose[k] * LM_DEGREE;
    fit.fov = args->fov > 0 ? args->fov * LM_DEGREE : f.lens;
    fit.shoulder = args->highlights ? args->highlights == HIGHLIGHTS_SOFT
                                    : f.photo.bits && f.photo.curve != LM_CURVE_LINEAR;
    if (!lm_command_was_given("skin-tone"))
        fit.skin_tone = f.photo.bits ? LM_FIT_TONE_AS_SEEN : LM_FIT_USUAL_TONE;
    fit.developed = f.photo.bits;
    fit.threads = args->threads;
    lm_status status = lm_face_fit_photo(&f.source.model, &f.photo.image, &fit, &f.fit, err);
    if (status != LM_OK) {
        lm_error_prefix(err, "%s", args->landmarks ? args->landmarks : args->photo);
        return status;
    }
    if (args->mesh)
        LM_TRY(write_mesh(args->mesh, &f, err));
    LM_TRY(lm_fitted_write(&f, args->out, err));
    return report(args, &f, err);
}

LM_COMMAND(.name = "face fit", .summary = "Fit a face model, and its light, to one photograph.",
           .details =
               "pixels: pose from the landmarks, then shape and light by least squares on the\n"
               "pixels, with harmonics first and then lamps that cast shadows. harmonic keeps to\n"
               "the harmonics, and landmarks takes the shape from those alone. classic keeps the\n"
               "pose, and searches intervals that shrink by two thirds a round.",
           .example =
               "lightmill face fit anna.jpg --landmarks anna.pts --model faces.h5 -o anna.json",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

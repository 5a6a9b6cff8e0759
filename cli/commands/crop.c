#include <string.h>

#include "cli/command.h"
#include "core/colour.h"
#include "core/crop.h"
#include "formats/json.h"
#include "formats/panorama.h"
#include "gen/phone/exposure.h"

typedef struct {
    const char *panorama, *out;
    double yaw, pitch, roll, exposure;
    lm_optics optics;
    lm_size size;
    bool json;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("panorama", TEXT, panorama, NULL, "a lat-long panorama"), .value_name = "PANORAMA",
     .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "the picture to write"),
    {OPTION("fov", REAL, optics.fov, "70",
            "field of view in degrees, edge to edge; a pinhole's is 179 at most"),
     .min = 0.01, .max = 360},
    {OPTION("fov-axis", CHOICE, optics.axis, "long", "the side that --fov spans"),
     .choices = LM_FOV_AXES},
    {OPTION("lens", CHOICE, optics.kind, "pinhole",
            "a fisheye is black outside the circle of --fov"),
     .choices = LM_LENS_KINDS},
    {OPTION("distortion", REALS, optics.distortion, NULL,
            "a fisheye's [k1, k2, k3, k4], as in cv2.fisheye"),
     .count = 4},
    {OPTION("size", SIZE, size, "192x256", "width x height")},
    {OPTION("yaw", REAL, yaw, "0", "degrees to the right")},
    {OPTION("pitch", REAL, pitch, "0", "degrees up")},
    {OPTION("roll", REAL, roll, "0", "degrees clockwise, seen from behind")},
    {OPTION("exposure", REAL, exposure, "0", "stops to brighten by"), .min = -32, .max = 32},
    {OPTION("json", FLAG, json, NULL, "print the rotation, intrinsics and exposure")},
    {0},
};

/* By the rule that a rig's cameras have unless told otherwise. */
static lm_status meter(const lm_camera *camera, const lm_image *view, double *exposure,
                       lm_error *err) {
    lm_exposure_rule rule = {0};
    LM_TRY(lm_options_reset(lm_exposure_options, &rule, err));
    LM_AUTO_FREE float *scratch = lm_alloc(lm_image_values(view), sizeof *scratch);
    if (!scratch)
        return LM_FAIL_MEMORY(err);
    const float *pixels = view->pixels;
    size_t count = lm_image_area(view);
    /* A fisheye's black corners would brighten the rest. */
    LM_AUTO(lm_image) lit = {0};
    if (camera->model == LM_FISHEYE) {
        LM_TRY(lm_image_copy(view, &lit, err));
        count = 0;
        for (size_t i = 0; i < lm_image_area(view); i++)
            if (lm_luminance(pixels + 3 * i) > 0)
                memcpy(lit.pixels + 3 * count++, pixels + 3 * i, sizeof(float[3]));
        pixels = lit.pixels;
    }
    *exposure = lm_exposure_meter(&rule, 0, pixels, LM_MAX(count, 1), scratch);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(lm_picture_check_name(args->out, err));
    lm_camera camera;
    LM_TRY(lm_camera_create(args->size, &args->optics, &camera, err));
    lm_mat3 rotation =
        lm_mat3_pose(args->yaw * LM_DEGREE, args->pitch * LM_DEGREE, args->roll * LM_DEGREE);
    LM_AUTO(lm_panorama) panorama = {0};
    lm_panorama_options reading = {.allow_ldr = true, lm_cpu_threads(0)};
    LM_TRY(lm_panorama_read(args->panorama, &reading, &panorama, err));
    LM_AUTO(lm_image) view = {0};
    lm_array radiance = lm_array_of(&panorama.radiance);
    LM_TRY(lm_crop(&radiance, &(lm_framing){camera, rotation, .threads = reading.threads}, &view,
                   err));

    double metered = 1;
    if (lm_picture_is_display(args->out) && !panorama.ldr)
        LM_TRY(meter(&camera, &view, &metered, err));
    float exposure = lm_exposure_step(metered, args->exposure);
    for (size_t i = 0; i < lm_image_values(&view); i++)
        view.pixels[i] *= exposure;
    LM_TRY(lm_picture_write(args->out, &view, NULL, err));
    if (!args->json)
        return LM_OK;
    return lm_print_json(
        json_pack("{s[ooo] s[ffff] sf}", "rotation", lm_json_numbers(rotation.m[0], 3),
                  lm_json_numbers(rotation.m[1], 3), lm_json_numbers(rotation.m[2], 3),
                  "intrinsics", camera.fx, camera.fy, camera.cx, camera.cy, "exposure", exposure),
        err);
}

LM_COMMAND(
        .name = "crop", .summary = "Cut one camera's view from a panorama.",
        .details =
            "EXR, Radiance, PFM and TIFF hold linear radiance. A PNG or JPEG of an HDR panorama "
            "is\n"
            "exposed as a corpus's images are: the 90th percentile of luminance at 0.8, clipped.",
        .example = "lightmill crop room.exr --fov 70 --size 192x256 --yaw 30 -o view.png",
        .options = options, .arguments_size = sizeof(arguments), .run = run);

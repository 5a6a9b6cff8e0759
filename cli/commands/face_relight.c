#include <string.h>

#include "cli/fitted.h"
#include "core/text.h"
#include "formats/panorama.h"
#include "relight/face/light.h"

typedef enum { METER_AUTO, METER_FACE, METER_NONE } meter;

typedef struct {
    lm_fitted_options fitted;
    const char *out, *panorama, *like;
    lm_texts lights;
    double ambient, yaw, pitch, exposure;
    meter meter;
    int threads;
    bool allow_ldr;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static const lm_option options[] = {
    LM_FITTED_OPTIONS(arguments),
    LM_OUTPUT_OPTION(arguments, "FILE", "the picture to write"),
    {OPTION("panorama", PATH, panorama, NULL, "light it with this HDR lat-long picture")},
    {OPTION("like", PATH, like, NULL, "or with the light of this fit")},
    {OPTION("light", TEXTS, lights, NULL,
            "add a lamp: x right, y up, z towards the camera, and its colour"),
     .value_name = "X,Y,Z[,R,G,B]"},
    {OPTION("ambient", REAL, ambient, "0", "add an even sky of this radiance"), .max = 1e9},
    {OPTION("yaw", REAL, yaw, "0", "degrees that the camera and face turn to the right")},
    {OPTION("pitch", REAL, pitch, "0", "degrees that they tilt up")},
    {OPTION("meter", CHOICE, meter, "auto",
            "face keeps its brightness; auto does unless photograph and output are both floats"),
     .choices = "auto|face|none"},
    {OPTION("exposure", REAL, exposure, "0", "stops to brighten by"), .min = -32, .max = 32},
    {OPTION("allow-ldr", FLAG, allow_ldr, NULL,
            "accept an integer panorama, whose lights are clipped")},
    LM_THREADS_OPTION(arguments),
    {0},
};

static lm_status add_lamp(const char *text, lm_face_light *light, lm_error *err) {
    double v[6] = {0, 0, 0, 1, 1, 1};
    int count = 0;
    const char *at = text;
    while (count < 6 && (!count || (*at == ',' && at++)) && lm_text_number(&at, &v[count]))
        count++;
    lm_vec3 direction = {v[0], v[1], v[2]};
    bool sound = !*at && (count == 3 || count == 6) && isnormal(lm_vec3_length(direction));
    for (int c = 3; c < 6; c++)
        sound &= v[c] >= 0 && v[c] <= 1e9;
    if (!sound)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--light: '%s' is not a direction such as -1,1,1, or one with a colour such "
                       "as -1,1,1,2,1.5,1",
                       text);
    return lm_face_light_add(light, direction, v + 3)
               ? LM_OK
               : LM_FAIL(err, LM_BAD_USAGE, "--light: over %d lamps in all; give fewer",
                         LM_FACE_MAX_LAMPS);
}

static lm_status read_light(const arguments *args, lm_face_light *light, lm_error *err) {
    if (args->panorama && args->like)
        return LM_FAIL(err, LM_BAD_USAGE, "give --panorama or --like, not both");
    if (args->panorama) {
        LM_AUTO(lm_panorama) panorama = {0};
        lm_panorama_options reading = {1024, args->allow_ldr, lm_cpu_threads(args->threads)};
        LM_TRY(lm_panorama_read(args->panorama, &reading, &panorama, err));
        LM_TRY(lm_face_light_of_map(&panorama.radiance, light, err));
    }
    if (args->like) {
        json_auto_t *root = NULL;
        LM_TRY(lm_json_read(args->like, &root, err));
        if (lm_face_light_parse(root, light, err) != LM_OK)
            return lm_error_prefix(err, "%s", args->like), LM_BAD_DATA;
    }
    if (!lm_face_light_add_sky(light, args->ambient))
        return LM_FAIL(err, LM_BAD_USAGE, "--ambient: no room beside so many lamps; leave it out");
    for (int i = 0; i < args->lights.count; i++)
        LM_TRY(add_lamp(args->lights.items[i], light, err));
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(lm_picture_check_name(args->out, err));
    LM_TRY(lm_path_check_output(args->out, (const char *[]){args->panorama, args->like}, 2, err));
    lm_face_light light = {0};
    LM_TRY(read_light(args, &light, err));
    LM_AUTO(lm_fitted_subject) subject = {0};
    LM_TRY(lm_fitted_subject_open(&args->fitted, args->out, args->threads, &subject, err));
    if (!args->panorama && !args->like && !light.count)
        light = subject.fitted.fit.light;
    lm_face_light_turn(&light, args->yaw * LM_DEGREE, args->pitch * LM_DEGREE);
    bool metered = args->meter ? args->meter == METER_FACE
                               : subject.fitted.photo.bits || lm_picture_is_display(args->out);
    LM_AUTO(lm_image) relit = {0};
    LM_TRY(lm_face_relight(&subject.canvas, &light, metered, exp2(args->exposure), &relit, err));
    return lm_picture_write(args->out, &relit, NULL, err);
}

LM_COMMAND(
        .name = "face relight", .summary = "Relight a photograph that 'face fit' has fitted.",
        .details =
            "The photograph keeps its own detail, and all beyond the head stays as it is. With no\n"
            "new light it takes the fitted one, which gives the photograph back unless turned.",
        .example = "lightmill face relight anna.json --panorama street.exr --yaw 40 -o street.jpg",
        .options = options, .arguments_size = sizeof(arguments), .run = run);

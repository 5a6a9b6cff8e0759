#include <string.h>

#include "cli/command.h"
#include "core/crop.h"
#include "core/text.h"
#include "core/tone.h"
#include "formats/light_table.h"
#include "formats/panorama.h"
#include "relight/face/figure.h"
#include "relight/pack.h"
#include "relight/stage/save.h"
#include "relight/trace/render.h"

/* Rays a pixel under a panorama, where light is sampled too. */
#define PICTURE_SAMPLES 64

typedef struct {
    const char *mesh, *out, *lights, *axes, *person, *panorama, *landmarks;
    lm_figure_options figure;
    lm_texts poses;
    lm_size size;
    double fov, yaw;
    int cameras, samples, threads;
    bool background;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static lm_option options[48] = {
    {OPTION("mesh", TEXT, mesh, NULL,
            "an OBJ, glTF, PLY or other mesh; a sampled .face.json; bust; or sphere"),
     .value_name = "MESH", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "PATH", "a new folder or .lmpack; with --panorama, a picture"),
    {OPTION("lights", TEXT, lights, LM_QUOTE(LM_STAGE_LAMPS),
            "how many even lights, or a light table"),
     .value_name = "N|FILE"},
    {OPTION("axes", TEXT, axes, NULL, "the table's columns for right, up and front, as x,-y,z")},
    {OPTION("size", SIZE, size, LM_QUOTE(LM_STAGE_SIDE) "x" LM_QUOTE(LM_STAGE_SIDE),
            "width x height")},
    {OPTION("fov", REAL, fov, LM_QUOTE(LM_STAGE_FOV), "degrees along the long side"), .min = 1,
     .max = 90},
    {OPTION("cameras", INT, cameras, "1", "how many, spread over 80 degrees of yaw"), .min = 1,
     .max = LM_MAX_VIEWS},
    {OPTION("camera", TEXTS, poses, NULL, "instead, each camera's turn in degrees"),
     .value_name = "YAW,PITCH"},
    {OPTION("whole", FLAG, figure.whole, NULL, "frame all of the mesh, not a portrait")},
    {OPTION("samples", INT, samples, "0",
            "rays a pixel; 0 is " LM_QUOTE(LM_STAGE_SAMPLES) ", or " LM_QUOTE(
                PICTURE_SAMPLES) " with --panorama"),
     .max = 65536},
    {OPTION("person", TEXT, person, NULL, "who is shown, so that splits keep them together")},
    {OPTION("texture", PATH, figure.mesh.texture, NULL, "the mesh's colour")},
    {OPTION("normal-map", PATH, figure.mesh.normal_map, NULL, "its tangent-space normals")},
    {OPTION("flip-textures", FLAG, figure.mesh.flip, NULL, "turn both upside down")},
    {OPTION("material", CHOICE, figure.material, "auto", "auto is skin, or white for the sphere"),
     .choices = LM_MATERIALS},
    {OPTION("specular", DISTRIBUTION, figure.specular, NULL,
            "reflectance face on; skin's is 0.028"),
     .max = 1},
    {OPTION("roughness", DISTRIBUTION, figure.roughness, NULL, "of the highlight; skin's is 0.48"),
     .max = 1},
    {OPTION("panorama", PATH, panorama, NULL, "path trace one picture under this panorama")},
    {OPTION("yaw", REAL, yaw, "0", "degrees that the camera turns right in the panorama")},
    {OPTION("background", FLAG, background, NULL, "show the panorama behind the subject")},
    {OPTION("landmarks", PATH, landmarks, NULL,
            "write where the first camera sees a sampled face's, as .pts")},
    LM_THREADS_OPTION(arguments),
};

__attribute__((constructor)) static void add_looks_options(void) {
    lm_command_adopt(options, lm_looks_options, offsetof(arguments, figure.looks));
}

static lm_status place_cameras(const arguments *args, lm_stage *stage, lm_error *err) {
    const lm_texts *poses = &args->poses;
    if (poses->count > LM_MAX_VIEWS || (poses->count && args->cameras > 1))
        return LM_FAIL(err, LM_BAD_USAGE, "give either --cameras, or --camera up to %d times",
                       LM_MAX_VIEWS);
    int count = stage->camera_count = poses->count ? poses->count : args->cameras;
    for (int i = 0; i < count; i++) {
        double yaw = count > 1 ? 80.0 * i / (count - 1) - 40 : 0, pitch = 0;
        const char *at = poses->items[i];
        if (poses->count && (!lm_text_number(&at, &yaw) ||
                             (*at == ',' && (at++, !lm_text_number(&at, &pitch))) || *at))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "--camera: '%s' is not a yaw and pitch such as 30,-10", poses->items[i]);
        stage->rotations[i] = lm_mat3_pose(yaw * LM_DEGREE, pitch * LM_DEGREE, 0);
    }
    return LM_OK;
}

static lm_status place_lamps(const arguments *args, lm_light_table *table, lm_stage *stage,
                             lm_error *err) {
    const char *end = args->lights;
    double count;
    if (!lm_text_number(&end, &count) || *end) {
        LM_TRY(lm_light_table_read(args->lights, args->axes, table, err));
        count = table->count;
        stage->lamps = table->directions;
    }
    if (count < 1 || count > LM_MAX_LAMPS || count != floor(count))
        return LM_FAIL(err, LM_BAD_USAGE, "--lights: give a whole number from 1 to %d, or a table",
                       LM_MAX_LAMPS);
    stage->lamp_count = (int)count;
    return LM_OK;
}

/* Puts an RGBA picture, which is times alpha, over `backdrop`. */
static void lay_over(const lm_image *picture, lm_image *backdrop) {
    for (size_t i = 0; i < lm_image_values(backdrop); i++) {
        const float *front = picture->pixels + i / 3 * 4;
        backdrop->pixels[i] = front[i % 3] + (1 - front[3]) * backdrop->pixels[i];
    }
}

static lm_status trace_picture(const arguments *args, const lm_stage *stage, lm_error *err) {
    LM_AUTO(lm_panorama) panorama = {0};
    lm_panorama_options reading = {4096, .allow_ldr = true, lm_cpu_threads(args->threads)};
    LM_TRY(lm_panorama_read(args->panorama, &reading, &panorama, err));
    lm_viewpoint viewpoint =
        lm_figure_viewpoint(stage->figure, stage->size, stage->fov, stage->rotations[0]);
    lm_mat3 turn = lm_mat3_pose(args->yaw * LM_DEGREE, 0, 0);
    LM_AUTO(lm_environment) environment = {0};
    LM_TRY(lm_environment_create(&panorama.radiance,
                                 lm_mat3_multiply(turn, lm_mat3_transpose(viewpoint.rotation)),
                                 &environment, err));
    LM_AUTO(lm_image) traced = {0};
    LM_TRY(lm_render(&stage->figure->scene, &viewpoint, &environment, stage->samples, args->threads,
                     lm_terminal_progress(), &traced, err));
    LM_AUTO(lm_image) picture = {0};
    lm_array radiance = lm_array_of(&panorama.radiance);
    LM_TRY(lm_crop(&radiance, &(lm_framing){viewpoint.camera, turn}, &picture, err));
    if (!args->background)
        memset(picture.pixels, 0, lm_image_values(&picture) * sizeof *picture.pixels);
    lay_over(&traced, &picture);
    if (lm_picture_is_display(args->out))
        lm_tone_map(&picture, lm_tone_exposure(&picture), LM_TONE_SOFT);
    return lm_picture_write(args->out, &picture, NULL, err);
}

static lm_status check_output(const arguments *args, const lm_stage *stage, lm_error *err) {
    if (args->landmarks && !(lm_text_ends_with(args->mesh, LM_FACE_SUBJECT_EXTENSION) &&
                             lm_text_ends_with(args->landmarks, ".pts")))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--landmarks names a .pts file, and needs a " LM_FACE_SUBJECT_EXTENSION
                       " from `face sample`");
    if (args->panorama && stage->camera_count > 1)
        return LM_FAIL(err, LM_BAD_USAGE, "--panorama makes one picture; give one camera");
    if (args->panorama)
        return lm_picture_check_name(args->out, err);
    if (lm_picture_is_named(args->out) || args->background || args->yaw != 0)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "a picture, --yaw and --background need --panorama; --camera turns a capture's camera");
    return LM_OK;
}

/* A scan is one person, whatever hair it is given; a bust is its seed's. */
static lm_status name_person(const arguments *args, char name[LM_MAX_NAME], lm_error *err) {
    lm_hash hash = {0};
    if (args->person) {
        LM_TRY(lm_person_name(args->person, name, err));
    } else if (!strcmp(args->mesh, "bust") || !strcmp(args->mesh, "sphere")) {
        snprintf(name, LM_MAX_NAME, "%s-%lld", args->mesh, (long long)args->figure.looks.seed);
    } else {
        LM_TRY(lm_face_person_of(args->mesh, name, err));
        if (*name)
            return LM_OK;
        LM_TRY(lm_file_hash(args->mesh, &hash, err));
        snprintf(name, LM_MAX_NAME, "mesh-%.16s", lm_hash_format(hash).text);
    }
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_figure) figure = {0};
    LM_AUTO(lm_light_table) table = {0};
    char person[LM_MAX_NAME];
    int usual_samples = args->panorama ? PICTURE_SAMPLES : LM_STAGE_SAMPLES;
    lm_stage stage = {&figure,
                      person,
                      .size = args->size,
                      .fov = args->fov * LM_DEGREE,
                      .samples = args->samples ? args->samples : usual_samples,
                      .threads = args->threads};
    LM_TRY(place_cameras(args, &stage, err));
    LM_TRY(place_lamps(args, &table, &stage, err));
    LM_TRY(check_output(args, &stage, err));
    LM_TRY(name_person(args, person, err));
    lm_vec3 landmarks[LM_FACE_LANDMARKS];
    LM_TRY(lm_text_ends_with(args->mesh, LM_FACE_SUBJECT_EXTENSION)
               ? lm_face_figure_load(args->mesh, &args->figure, &figure,
                                     args->landmarks ? landmarks : NULL, err)
               : lm_figure_load(args->mesh, &args->figure, &figure, err));
    bool packed = lm_text_ends_with(args->out, LM_PACK_EXTENSION);
    LM_TRY(args->panorama ? trace_picture(args, &stage, err)
                          : (packed ? lm_stage_pack : lm_stage_save)(&stage, args->out,
                                                                     lm_terminal_progress(), err));
    lm_viewpoint first = lm_figure_viewpoint(&figure, stage.size, stage.fov, stage.rotations[0]);
    return args->landmarks ? lm_face_landmarks_write(args->landmarks, landmarks, &first, err)
                           : LM_OK;
}

LM_COMMAND(
        .name = "stage",
        .summary = "Capture a mesh or a procedural person on a virtual light stage.",
        .details =
            "The subject stands with +Y up and faces +Z. The capture has an image for each light, "
            "and true\n"
            "alpha, albedo and normals. --panorama path traces what `relight` should make of it.",
        .example = "lightmill stage head.obj --hair bob --cameras 3 -o subjects/head",
        .options = options, .arguments_size = sizeof(arguments), .run = run);

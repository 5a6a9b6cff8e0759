#include <stdio.h>

#include "cli/matte.h"
#include "cli/photo_inputs.h"
#include "formats/json.h"
#include "formats/panorama.h"
#include "relight/scene/insert.h"

typedef struct {
    const char *photo, *object, *albedo, *lighting, *panorama, *out, *layer, *shadow;
    lm_depth_options depth;
    lm_transfer transfer;
    lm_insert_options insert;
    bool allow_ldr, json;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("photo", TEXT, arguments, photo, NULL, "the photograph"), .value_name = "PHOTO",
     .positional = true, .required = true},
    {LM_OPTION("object", TEXT, arguments, object, NULL, "a mesh, or one of " LM_SOLID_NAMES),
     .value_name = "MESH", .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "PNG and JPEG are sRGB; other formats are linear floats"),
    LM_FILE_OPTION("layer", arguments, layer, false, "also write the object alone, with its alpha"),
    LM_FILE_OPTION("shadow", arguments, shadow, false,
                   "also write the factor on the photograph: under 1 in shadow, over 1 in bounce"),
    LM_FILE_OPTION("lighting", arguments, lighting, false,
                   "a map as 'lights --from-photo' writes it (default that estimate)"),
    LM_FILE_OPTION("panorama", arguments, panorama, false,
                   "or any level HDR panorama, which is exposed to match the photograph"),
    {LM_OPTION("allow-ldr", FLAG, arguments, allow_ldr, NULL,
               "accept an integer file for either, though its lights are clipped")},
    LM_INSERT_OPTIONS(arguments),
    LM_PHOTO_INPUT_OPTIONS(arguments),
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

static lm_status check_names(const arguments *args, const char *map, lm_error *err) {
    const char *outputs[] = {args->out, args->layer, args->shadow};
    for (int i = 0; i < 3; i++)
        LM_TRY(lm_matte_files_check(&(lm_matte_files){{args->photo, args->depth.path, args->albedo,
                                                       map, args->insert.object.mesh.texture},
                                                      outputs[i],
                                                      outputs[(i + 1) % 3]},
                                    err));
    if (args->layer && lm_picture_alpha(args->layer) == LM_ALPHA_NONE)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: this format has no alpha; use .png, .exr or .tif",
                       args->layer);
    return LM_OK;
}

/* Codes are written as they were read, so that those with no effect on them come back. */
static lm_status save(const arguments *args, lm_picture *photo, lm_effect *effect, lm_error *err) {
    bool codes = lm_picture_is_display(args->out) ||
                 (photo->bits && lm_picture_alpha(args->out) == LM_ALPHA_EITHER);
    bool deep = photo->bits > 8 && lm_picture_alpha(args->out) != LM_ALPHA_NONE;
    lm_write_options writing = {.data = codes && photo->bits && photo->curve == LM_CURVE_LINEAR,
                                .bits = !codes ? 0
                                        : deep ? 16
                                               : 8};
    lm_effect_apply(effect, &photo->image);
    LM_TRY(lm_picture_write(args->out, &photo->image, &writing, err));
    if (args->shadow)
        LM_TRY(
            lm_picture_write(args->shadow, &effect->shade, &(lm_write_options){.data = true}, err));
    if (!args->layer)
        return LM_OK;
    LM_AUTO(lm_picture) layer = {lm_image_take(&effect->object), .premultiplied = true};
    return lm_matte_write_subject(args->layer, &layer, err);
}

static lm_status print(const lm_inserted *r, bool json, double traced, lm_error *err) {
    lm_vec3 p = r->footing.point, n = r->footing.normal;
    if (json)
        return lm_print_json(json_pack("{s[ii] s[fff] s[fff] sf sf sf sf si}", "at", (int)r->at[0],
                                       (int)r->at[1], "position", p.x, p.y, p.z, "normal", n.x, n.y,
                                       n.z, "size", r->size, "hidden", r->hidden, "pierced",
                                       r->pierced, "traced", traced, "samples", r->effect.samples),
                             err);
    printf("at      %.0f,%.0f, %.3g m away\nsize    %.3g m\nhidden  %.0f%% of it\n"
           "traced  %.0f%% of the pixels, with %d paths each\n",
           r->at[0], r->at[1], lm_vec3_length(p), r->size, 100 * r->hidden, 100 * traced,
           r->effect.samples);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    const char *map = args->lighting ? args->lighting : args->panorama;
    LM_TRY(check_names(args, map, err));
    lm_insert_options request = args->insert;
    int threads = request.setting.threads = lm_cpu_threads(args->threads);
    LM_AUTO(lm_photo_inputs) files = {args->photo, args->albedo};
    LM_AUTO(lm_panorama) light = {0};
    LM_TRY(lm_photo_inputs_read(&files, &args->depth, args->transfer, threads, err));
    if (map)
        LM_TRY(lm_panorama_read(
            map, &(lm_panorama_options){LM_INSERT_MAP_WIDTH, args->allow_ldr, threads}, &light,
            err));
    lm_insert_inputs inputs = {&files.photo.image,
                               &files.depth,
                               args->object,
                               lm_photo_inputs_albedo(&files),
                               args->lighting ? &light.radiance : NULL,
                               args->panorama ? &light.radiance : NULL,
                               lm_terminal_progress()};
    LM_AUTO(lm_inserted) result = {0};
    lm_status status = lm_insert(&inputs, &request, &result, err);
    if (status == LM_BAD_DATA)
        lm_error_prefix(err, "inserting into %s", args->photo);
    LM_TRY(status);
    LM_TRY(save(args, &files.photo, &result.effect, err));
    return print(&result, args->json,
                 (double)result.effect.traced / (double)lm_image_area(inputs.photo), err);
}

LM_COMMAND(
        .name = "insert", .summary = "Put an object into a photograph that has depth.",
        .details = "It stands on the surface at a pixel, in the photograph's own light, casts "
                   "shadows, and hides behind what is nearer. Pixels that it does not affect stay "
                   "as they were.",
        .example = "lightmill insert room.png --depth depth.png --intrinsics camera.txt --object "
                   "cow.obj --at 320,400 --size 0.5 -o with-cow.png",
        .options = options, .arguments_size = sizeof(arguments), .run = run);

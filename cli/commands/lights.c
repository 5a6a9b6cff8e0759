#include <stdio.h>

#include "cli/lighting.h"
#include "cli/matte.h"
#include "cli/photo_inputs.h"
#include "core/lights.h"
#include "formats/json.h"
#include "formats/panorama.h"
#include "relight/scene/inverse_lighting.h"

typedef struct {
    const char *panorama, *photo, *albedo, *out, *render;
    lm_depth_options depth;
    lm_transfer transfer;
    lm_setting_options setting;
    int count, threads;
    bool allow_ldr, json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("panorama", TEXT, arguments, panorama, NULL, "an HDR lat-long picture"),
     .value_name = "PANORAMA", .positional = true},
    {LM_OPTION("count", INT, arguments, count, "5", "the most lights to fit"),
     .max = LM_MAX_LIGHTS},
    {LM_OPTION("allow-ldr", FLAG, arguments, allow_ldr, NULL,
               "accept an integer file, though its lights are clipped")},
    LM_FILE_OPTION("from-photo", arguments, photo, false,
                   "estimate the panorama from this photograph and its depth"),
    {LM_OPTION("out", TEXT, arguments, out, NULL, "write the estimate, in the camera's frame"),
     .letter = 'o', .value_name = "FILE"},
    LM_FILE_OPTION("render", arguments, render, false, "write the scene as the estimate lights it"),
    LM_PHOTO_INPUT_OPTIONS(arguments),
    LM_SETTING_OPTIONS(arguments, setting),
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

static json_t *describe(const lm_photo_lighting *estimate) {
    lm_vec3 up = estimate->up;
    json_t *cells = json_array();
    for (int k = 0; k < estimate->cells.count; k++) {
        lm_vec3 d = estimate->cells.centres[k];
        json_array_append_new(cells, json_pack("{s[fff] sf so}", "direction", d.x, d.y, d.z,
                                               "solid_angle", estimate->cells.areas[k], "radiance",
                                               lm_json_numbers(estimate->radiance[k], 3)));
    }
    return json_pack("{si sf si s[fff] so}", "main_cell", estimate->main_cell, "fit_psnr",
                     estimate->psnr, "pixels", estimate->pixels, "up", up.x, up.y, up.z, "cells",
                     cells);
}

static lm_status report(const arguments *args, const lm_photo_lighting *estimate, lm_error *err) {
    json_auto_t *object = args->json ? describe(estimate) : NULL;
    if (args->json && !object)
        return LM_FAIL_MEMORY(err);
    lm_light brightest = {estimate->cells.centres[estimate->main_cell]};
    if (!args->json)
        printf(
            "main cell  %d of %d, at yaw %.1f and pitch %.1f\nfit        %.1f dB on %d pixels\n\n",
            estimate->main_cell, estimate->cells.count, lm_light_yaw(&brightest) / LM_DEGREE,
            lm_light_pitch(&brightest) / LM_DEGREE, estimate->psnr, estimate->pixels);
    return lm_report_lighting(&estimate->map, args->count, object, err);
}

static lm_status from_photo(const arguments *args, lm_error *err) {
    LM_TRY(lm_matte_files_check(
        &(lm_matte_files){{args->photo, args->depth.path, args->albedo}, args->out, args->render},
        err));
    if (args->out && lm_picture_is_display(args->out))
        return LM_FAIL(err, LM_BAD_USAGE, "%s would clip the lights; end it in .exr, .hdr or .pfm",
                       args->out);
    lm_setting_options request = args->setting;
    request.threads = lm_cpu_threads(args->threads);
    LM_AUTO(lm_photo_inputs) files = {args->photo, args->albedo};
    LM_AUTO(lm_photo_lighting) estimate = {0};
    LM_AUTO(lm_image) render = {0};
    LM_TRY(lm_photo_inputs_read(&files, &args->depth, args->transfer, request.threads, err));
    lm_status status =
        lm_photo_lighting_find(&files.photo.image, &files.depth, lm_photo_inputs_albedo(&files),
                               &request, &estimate, args->render ? &render : NULL, err);
    if (status == LM_BAD_DATA)
        lm_error_prefix(err, "%s", args->photo);
    LM_TRY(status);
    if (args->out)
        LM_TRY(lm_picture_write(args->out, &estimate.map, NULL, err));
    if (args->render)
        LM_TRY(lm_picture_write(args->render, &render, NULL, err));
    return report(args, &estimate, err);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (!args->panorama == !args->photo)
        return LM_FAIL(err, LM_BAD_USAGE, "give either a PANORAMA or --from-photo");
    if (args->photo)
        return from_photo(args, err);
    if (args->out || args->render || args->depth.path || args->albedo)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--out, --render, --depth and --albedo are for a photograph; put "
                       "--from-photo before %s",
                       args->panorama);
    LM_AUTO(lm_panorama) panorama = {0};
    lm_panorama_options reading = {0, args->allow_ldr, lm_cpu_threads(args->threads)};
    LM_TRY(lm_panorama_read(args->panorama, &reading, &panorama, err));
    json_auto_t *object = args->json ? json_object() : NULL;
    return lm_report_lighting(&panorama.radiance, args->count, object, err);
}

LM_COMMAND(
        .name = "lights",
        .summary = "Describe the light of a panorama or a photograph: ambient, lights, harmonics.",
        .details = "Yaw, pitch and radius are in degrees. `crop` with a light's yaw and pitch "
                   "looks straight at it. For a photograph: lights --from-photo room.png --depth "
                   "depth.png --intrinsics camera.txt -o light.exr",
        .example = "lightmill lights studio.exr --count 3 --json", .options = options,
        .arguments_size = sizeof(arguments), .run = run);

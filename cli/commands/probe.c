#include "audit/probe.h"

#include <stdio.h>

#include "cli/command.h"
#include "core/crop.h"
#include "core/lights.h"
#include "core/sphere.h"
#include "formats/panorama.h"

enum { LARGEST_SIDE = 8192 };

typedef struct {
    const char *map, *out, *object, *against;
    lm_probe_finish finish;
    enum { PLAIN, MAP, NONE } backdrop;
    lm_size size;
    double fov, yaw, pitch, exposure;
    int samples, threads;
    bool no_shadow, json;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("map", TEXT, map, NULL, "a lat-long map of any size"), .value_name = "MAP",
     .positional = true, .required = true},
    {OPTION("out", TEXT, out, NULL, "the picture to write"), .letter = 'o', .value_name = "FILE"},
    {OPTION("object", TEXT, object, "spheres",
            "spheres, mirror, matte, diffuse, sunglasses, or a mesh file"),
     .value_name = "NAME"},
    {OPTION("finish", CHOICE, finish, "auto", "of a mesh, which is otherwise glossy"),
     .choices = LM_PROBE_FINISHES},
    {OPTION("against", TEXT, against, NULL, "a map to compare with, on the object's pixels alone"),
     .value_name = "MAP"},
    {OPTION("backdrop", CHOICE, backdrop, "plain", "grey, the map itself, or transparent"),
     .choices = "plain|map|none"},
    {OPTION("no-shadow", FLAG, no_shadow, NULL, "leave out the shadow on the ground")},
    {OPTION("size", SIZE, size, "640x320", "width x height")},
    {OPTION("fov", REAL, fov, "30", "degrees along the long side"), .min = 0.5, .max = 120},
    {OPTION("yaw", REAL, yaw, "0",
            "degrees that the camera turns right; the object still faces it")},
    {OPTION("pitch", REAL, pitch, "-20", "degrees that the camera looks up"), .min = -90,
     .max = 90},
    {OPTION("exposure", REAL, exposure, "0", "stops to brighten by"), .min = -32, .max = 32},
    {OPTION("samples", INT, samples, "64", "paths a pixel, for meshes and shadows"), .min = 1,
     .max = 16384},
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0}};

/* What a white diffuse sphere has too, over its whole surface. */
static double mean_luminance(const lm_image *map) {
    double flux[3];
    lm_sphere_flux(map, flux);
    return lm_lights_luminance(flux) / (4 * LM_PI);
}

static lm_status draw_backdrop(const arguments *args, const lm_probe *probe,
                               const lm_probe_view *view, const lm_image *map, lm_image *backdrop,
                               lm_error *err) {
    if (args->backdrop == MAP) {
        lm_array radiance = lm_array_of(map);
        lm_framing framing = {lm_probe_viewpoint(probe, view).camera,
                              lm_mat3_pose(view->yaw, view->pitch, 0), .threads = view->threads};
        return lm_crop(&radiance, &framing, backdrop, err);
    }
    LM_TRY(lm_image_create(backdrop, args->size.width, args->size.height,
                           args->backdrop == NONE ? 4 : 3, err));
    float grey = args->backdrop == NONE ? 0 : (float)(0.6 * mean_luminance(map));
    for (size_t i = 0; i < lm_image_values(backdrop); i++)
        backdrop->pixels[i] = grey;
    return LM_OK;
}

static lm_status write_picture(const char *path, lm_image *picture, double exposure,
                               lm_error *err) {
    bool straight = picture->channels == 4 && lm_picture_alpha(path) == LM_ALPHA_STRAIGHT;
    for (float *p = picture->pixels; p < picture->pixels + lm_image_values(picture);
         p += picture->channels)
        for (int c = 0; c < 3; c++)
            p[c] *= (float)(straight && p[3] > 0 ? exposure / p[3] : exposure);
    return lm_picture_write(path, picture, &(lm_write_options){.premultiplied = !straight}, err);
}

static lm_status report(const arguments *args, double exposure, const lm_probe_likeness *found,
                        lm_error *err) {
    if (args->json && !args->against)
        return lm_print_json(json_pack("{sf}", "exposure", exposure), err);
    /* json_real gives NULL for the infinite PSNR of equal pictures. */
    if (args->json)
        return lm_print_json(json_pack("{sf so? so? sI}", "exposure", exposure, "psnr",
                                       json_real(found->psnr), "ssim", json_real(found->ssim),
                                       "pixels", (json_int_t)found->pixels),
                             err);
    if (args->against)
        printf("PSNR %.2f dB and SSIM %.4f, on the object's %lld pixels\n", found->psnr,
               found->ssim, (long long)found->pixels);
    return LM_OK;
}

static lm_status check(const arguments *args, lm_error *err) {
    if (!args->out && !args->against)
        return LM_FAIL(err, LM_BAD_USAGE, "give -o for a picture, or --against for a comparison");
    if (LM_MAX(args->size.width, args->size.height) > LARGEST_SIDE)
        return LM_FAIL(err, LM_BAD_USAGE, "--size: no side may be above %d", LARGEST_SIDE);
    LM_TRY(args->out ? lm_picture_check_name(args->out, err) : LM_OK);
    if (args->out && args->backdrop == NONE && lm_picture_alpha(args->out) == LM_ALPHA_NONE)
        return LM_FAIL(err, LM_BAD_USAGE, "%s cannot be transparent; write PNG, EXR or TIFF",
                       args->out);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(check(args, err));
    lm_panorama_options reading = {.allow_ldr = true, .threads = lm_cpu_threads(args->threads)};
    LM_AUTO(lm_panorama) map = {0}, other = {0};
    LM_AUTO(lm_probe) probe = {0};
    LM_TRY(lm_panorama_read(args->map, &reading, &map, err));
    LM_TRY(args->against ? lm_panorama_read(args->against, &reading, &other, err) : LM_OK);
    LM_TRY(lm_probe_load(args->object, args->finish, &probe, err));
    lm_probe_view view = {
        args->size,    args->fov * LM_DEGREE, args->yaw * LM_DEGREE, args->pitch * LM_DEGREE,
        args->samples, reading.threads,       lm_terminal_progress()};
    LM_AUTO(lm_image) object = {0}, shade = {0}, reference = {0}, picture = {0};
    LM_TRY(lm_probe_render(&probe, &view, &map.radiance, &object,
                           args->out && !args->no_shadow ? &shade : NULL, err));
    LM_TRY(args->against ? lm_probe_render(&probe, &view, &other.radiance, &reference, NULL, err)
                         : LM_OK);

    double mean = mean_luminance(args->against ? &other.radiance : &map.radiance);
    double stops = exp2(args->exposure), exposure = mean > 0 ? stops * 0.5 / mean : stops;
    lm_probe_likeness likeness = {0};
    LM_TRY(args->against ? lm_probe_compare(&object, &reference, exposure, &likeness, err) : LM_OK);
    if (args->out) {
        LM_TRY(draw_backdrop(args, &probe, &view, &map.radiance, &picture, err));
        lm_ground_composite(&object, &shade, &picture);
        LM_TRY(write_picture(args->out, &picture,
                             lm_picture_is_display(args->out) ? exposure : stops, err));
    }
    return report(args, exposure, &likeness, err);
}

LM_COMMAND(
        .name = "probe", .summary = "Render spheres or an object, with shadows, under a map.",
        .details =
            "EXR, Radiance, PFM and TIFF hold linear radiance. A PNG or JPEG, and the comparison, "
            "are\n"
            "exposed to put the map's mean luminance at 0.5: the --against map's, if there is one.",
        .example =
            "lightmill probe estimate.exr --object sunglasses --against truth.exr -o glasses.png",
        .options = options, .arguments_size = sizeof(arguments), .run = run);

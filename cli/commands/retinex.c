#include <stdio.h>

#include "cli/matte.h"
#include "formats/conversion.h"
#include "relight/scene/retinex.h"

typedef struct {
    const char *image, *out;
    double threshold;
    int space; /* 0 for auto, else 1 + an lm_retinex_space */
    lm_transfer transfer;
    bool clip, json;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("image", TEXT, arguments, image, NULL, "the photograph"), .value_name = "IMAGE",
     .positional = true, .required = true},
    {LM_OPTION("threshold", REAL, arguments, threshold, LM_QUOTE(LM_RETINEX_THRESHOLD),
               "steps between pixels up to this are shading; in 255ths, as 8-bit codes are"),
     .min = 0, .max = 1e9},
    {LM_OPTION("space", CHOICE, arguments, space, "auto",
               "the values that are compared; auto is the file's own; log suits HDR"),
     .choices = "auto|" LM_RETINEX_SPACES},
    LM_OUTPUT_OPTION(arguments, "FILE", "PNG and JPEG are sRGB; other formats are linear floats"),
    {LM_OPTION("clip", FLAG, arguments, clip, NULL, "keep a float result within 0 and 1 too")},
    {LM_OPTION("transfer", CHOICE, arguments, transfer, "auto",
               "what an integer image's codes mean; auto is as tagged, else sRGB"),
     .choices = LM_TRANSFERS},
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

/* Gives the share of values that were beyond 0 to 1. */
static double limit(lm_image *image, bool clip) {
    size_t count = lm_image_values(image), beyond = 0;
    float *values = image->pixels;
#pragma omp simd reduction(+ : beyond)
    for (size_t i = 0; i < count; i++)
        beyond += (values[i] < 0) | (values[i] > 1);
    for (size_t i = 0; clip && i < count; i++)
        values[i] = LM_CLAMP(values[i], 0, 1);
    return (double)beyond / (double)count;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(lm_matte_files_check(&(lm_matte_files){{args->image}, args->out}, err));
    int threads = lm_cpu_threads(args->threads);
    LM_AUTO(lm_picture) photo = {0}, albedo = {0};
    LM_TRY(lm_picture_read(args->image, &(lm_read_options){args->transfer, .threads = threads},
                           &photo, err));
    lm_picture_premultiply(&photo, false);
    lm_retinex_space own = photo.curve == LM_CURVE_LINEAR ? LM_RETINEX_LINEAR : LM_RETINEX_SRGB;
    lm_retinex_request request = {args->threshold,
                                  args->space ? (lm_retinex_space)(args->space - 1) : own, threads,
                                  .unclipped = true};
    lm_status status = lm_retinex(&photo.image, &request, &albedo.image, err);
    if (status)
        lm_error_prefix(err, "%s", args->image);
    LM_TRY(status);
    double beyond = limit(&albedo.image, args->clip);
    lm_picture_premultiply(&albedo, lm_picture_alpha(args->out) == LM_ALPHA_PREMULTIPLIED);
    bool deep = photo.bits > 8 && lm_picture_is_display(args->out);
    LM_TRY(lm_picture_write(args->out, &albedo.image, &(lm_write_options){.bits = deep ? 16 : 0},
                            err));
    int length;
    const char *space =
        lm_option_choice(&(lm_option){.choices = LM_RETINEX_SPACES}, (int)request.space, &length);
    if (args->json)
        return lm_print_json(json_pack("{sf ss# sf}", "threshold", request.threshold, "space",
                                       space, length, "out_of_range", beyond),
                             err);
    printf("threshold     %g (%.*s)\nout of range  %.2f%% of values\n", request.threshold, length,
           space, 100 * beyond);
    return LM_OK;
}

LM_COMMAND(.name = "retinex", .summary = "Estimate a photograph's albedo by removing soft shading.",
           .details = "Limare's PDE Retinex. Each channel keeps its mean and variance, and a "
                      "threshold of 0 returns the input.",
           .example = "lightmill retinex room.jpg --threshold 4 -o albedo.png", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

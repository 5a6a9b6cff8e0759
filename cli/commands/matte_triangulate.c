#include <stdio.h>

#include "cli/matte.h"
#include "core/cpu.h"
#include "matting/triangulate.h"

typedef struct {
    lm_texts images, plates;
    const char *dark, *out, *foreground;
    lm_transfer transfer;
    bool json;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("image", TEXTS, arguments, images, NULL, "the subject before a backing; give two"),
     .value_name = "FILE", .required = true},
    {LM_OPTION("plate", TEXTS, arguments, plates, NULL, "each backing alone, in the same order"),
     .value_name = "FILE", .required = true},
    LM_FILE_OPTION("dark", arguments, dark, false, "the camera's frame with no light"),
    LM_MATTE_OPTIONS(arguments),
    {0}};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (args->images.count != 2 || args->plates.count != 2)
        return LM_FAIL(err, LM_BAD_USAGE, "give --image and --plate twice, once for each backing");
    const int threads = lm_cpu_threads(args->threads);
    const char *const *images = args->images.items, *const *plates = args->plates.items;
    LM_AUTO(lm_matte_files)
    files = {{images[0], plates[0], images[1], plates[1], args->dark}, args->out, args->foreground};
    LM_TRY(lm_matte_files_open(&files, args->transfer, threads, err));
    const lm_frame *frames = files.frames, *dark = lm_matte_files_input(&files, 4);
    const lm_take takes[] = {{&frames[0], &frames[1], dark}, {&frames[2], &frames[3], dark}};
    lm_ratio_report report;
    LM_TRY(lm_matte_triangulate(takes, threads, &files.canvas, &report, err));
    LM_TRY(lm_matte_files_write(&files, takes, 2, err));
    const char *curve = lm_matte_files_curve(&files);
    if (args->json)
        return lm_print_json(json_pack("{ss sf sf}", "transfer", curve, "noise", report.noise,
                                       "too_alike", report.too_dark),
                             err);
    printf("transfer   %s\nnoise      %.2f%%\ntoo alike  %.2f%% of the backings\n", curve,
           100 * report.noise, 100 * report.too_dark);
    return LM_OK;
}

LM_COMMAND(.name = "matte triangulate",
           .summary = "Make a matte from a still subject before two known backings.",
           .example = "lightmill matte triangulate --image on-blue.exr --plate blue.exr "
                      "--image on-green.exr --plate green.exr -o alpha.png",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include <stdio.h>

#include "cli/matte.h"
#include "formats/depth.h"
#include "formats/matte.h"
#include "matting/bokeh.h"

typedef struct {
    const char *image, *matte, *depth, *out;
    lm_bokeh_request request;
    lm_transfer transfer;
    bool json;
    int threads;
} arguments;

static const lm_option options[] = {
    LM_FILE_OPTION("image", arguments, image, true, "the photograph"),
    LM_FILE_OPTION("matte", arguments, matte, true, "white on the subject, or a cut-out; any size"),
    LM_FILE_OPTION("depth", arguments, depth, false, "a depth map, in any unit and of any size"),
    {LM_OPTION("radius", REAL, arguments, request.radius, "-1",
               "of the disc, in pixels; with depth, at infinity; -1 is 2% of the long side"),
     .min = -1, .max = LM_BOKEH_MOST_RADIUS},
    {LM_OPTION("depth-kind", CHOICE, arguments, request.kind, "auto",
               "inverse if nearer is brighter; auto takes the subject to stand in front"),
     .choices = LM_DEPTH_KINDS},
    {LM_OPTION("focus", REAL, arguments, request.focus, NULL,
               "the depth that is sharp, in the file's own numbers (default the subject's)"),
     .min = 1e-9, .max = 1e9},
    LM_OUTPUT_OPTION(arguments, "FILE", "PNG and JPEG are sRGB; other formats are linear floats"),
    {LM_OPTION("transfer", CHOICE, arguments, transfer, "auto",
               "what an integer image's codes mean; auto is as tagged, else sRGB"),
     .choices = LM_TRANSFERS},
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

static lm_status print(const arguments *args, const lm_bokeh_report *report, lm_error *err) {
    const char *kind = report->kind == LM_DEPTH_INVERSE ? "inverse" : "distance";
    if (args->request.kind == LM_DEPTH_AUTO && report->kind == LM_DEPTH_INVERSE)
        fprintf(stderr,
                "note: the subject is brighter in %s than its background, so that was read as "
                "inverse depth; if it is not, add --depth-kind distance\n",
                args->depth);
    if (args->json)
        return lm_print_json(json_pack("{sf ss? so si}", "radius", report->radius, "depth_kind",
                                       args->depth ? kind : NULL, "focus",
                                       args->depth ? json_real(report->focus) : json_null(),
                                       "layers", report->layers),
                             err);
    printf("radius  %.4g pixels\n", report->radius);
    if (args->depth)
        printf("focus   %.5g (%s)\nlayers  %d\n", report->focus, kind, report->layers);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_bokeh_request request = args->request;
    lm_matte_files named = {{args->image, args->matte, args->depth}, args->out};
    LM_TRY(lm_matte_files_check(&named, err));
    int threads = request.threads = lm_cpu_threads(args->threads);
    LM_AUTO(lm_picture) photo = {0}, depth = {0};
    LM_AUTO(lm_image) matte = {0}, blurred = {0};
    lm_read_options reading = {args->transfer, .rgb = true, .threads = threads};
    LM_TRY(lm_picture_read(args->image, &reading, &photo, err));
    LM_TRY(lm_matte_read(args->matte, threads, &matte, err));
    if (args->depth)
        LM_TRY(lm_depth_file_read(args->depth, threads, &depth, err));
    request.depth = args->depth ? &depth.image : NULL;
    lm_bokeh_report report;
    lm_status status = lm_bokeh(&photo.image, &matte, &request, &blurred, &report, err);
    if (status == LM_BAD_DATA)
        lm_error_prefix(err, "%s", args->image);
    LM_TRY(status);
    lm_write_options writing = {.bits =
                                    photo.bits > 8 && lm_picture_is_display(args->out) ? 16 : 0};
    LM_TRY(lm_picture_write(args->out, &blurred, &writing, err));
    return print(args, &report, err);
}

LM_COMMAND(.name = "bokeh", .summary = "Blur a portrait's background as a lens would.",
           .details = "The blur is a disc in linear light, and takes in nothing of the subject.",
           .example = "lightmill bokeh --image anna.jpg --matte alpha.png --radius 30 -o soft.jpg",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include <stdio.h>

#include "cli/matte.h"
#include "formats/matte.h"
#include "matting/trimap.h"
#include "matting/trimap_matte.h"

enum { BLEND_AUTO, BLEND_ENCODED, BLEND_LINEAR };

typedef struct {
    const char *image, *trimap, *mask, *out, *foreground;
    double band;
    int blend;
    lm_closed_form_settings settings;
    lm_transfer transfer;
    bool json;
    int threads;
} arguments;

static const lm_option options[] = {
    LM_FILE_OPTION("image", arguments, image, true, "the photograph"),
    LM_FILE_OPTION("trimap", arguments, trimap, false,
                   "black background, white subject, and grey where unknown"),
    LM_FILE_OPTION("mask", arguments, mask, false, "instead, a coarse mask of any size"),
    {LM_OPTION("band", REAL, arguments, band, "0",
               "pixels that the mask's outline may be out by; 0 chooses"),
     .max = LM_IMAGE_MAX_SIDE},
    {LM_OPTION("blend", CHOICE, arguments, blend, "auto",
               "the values that alpha mixes; auto is as the image stores them"),
     .choices = "auto|encoded|linear"},
    {LM_OPTION("epsilon", REAL, arguments, settings.epsilon, LM_QUOTE(LM_CLOSED_FORM_EPSILON),
               "more gives a smoother matte, which follows noise less"),
     .min = 1e-9, .max = 1},
    {LM_OPTION("tolerance", REAL, arguments, settings.tolerance, LM_QUOTE(LM_CLOSED_FORM_TOLERANCE),
               "the relative residual at which to stop"),
     .min = 1e-9, .max = 0.1},
    {LM_OPTION("iterations", INT, arguments, settings.iterations,
               LM_QUOTE(LM_CLOSED_FORM_ITERATIONS), "the most that the solver may take"),
     .min = 1, .max = 10000},
    LM_MATTE_OPTIONS(arguments),
    {0}};

static lm_status make_matte(const arguments *args, lm_trimap_job *job, lm_trimap_matte *matte,
                            lm_error *err) {
    const int threads = job->settings.threads = lm_cpu_threads(args->threads);
    LM_AUTO(lm_picture) picture = {0};
    LM_AUTO(lm_image) hint = {0};
    const lm_read_options reading = {args->transfer, .opaque = true, .threads = threads};
    LM_TRY(lm_picture_read(args->image, &reading, &picture, err));
    LM_TRY(args->mask ? lm_matte_read(args->mask, threads, &hint, err)
                      : lm_trimap_read(args->trimap, &picture.image, &hint, err));
    job->linear = args->blend ? args->blend == BLEND_LINEAR : picture.curve == LM_CURVE_LINEAR;
    lm_trimap_job whole = *job;
    whole.image = &picture.image;
    *(args->mask ? &whole.mask : &whole.trimap) = &hint;
    const lm_status status = lm_matte_trimap(&whole, args->foreground, matte, err);
    if (status == LM_BAD_DATA)
        lm_error_prefix(err, "%s", args->mask ? args->mask : args->trimap);
    return status;
}

static lm_status print(const arguments *args, bool linear, const lm_trimap_matte *matte,
                       lm_error *err) {
    const lm_closed_form_report *report = &matte->report;
    const char *blend = linear ? "linear" : "encoded";
    const double unknown = (double)report->unknown / (double)lm_image_area(&matte->alpha);
    if (!report->unknown)
        fprintf(stderr, "note: %s\n",
                args->mask ? "the mask has no outline, so the matte is even"
                           : "the trimap has no unknown pixel, so the matte is a copy of it; to "
                             "refine its outline, give it as --mask");
    if (args->json)
        return lm_print_json(json_pack("{ss sf so* si sf sb}", "blend", blend, "unknown", unknown,
                                       "band", args->mask ? json_real(matte->band) : NULL,
                                       "iterations", report->iterations, "residual",
                                       report->residual, "converged", report->converged),
                             err);
    printf("blend       %s\nunknown     %.2f%% of the pixels\n", blend, 100 * unknown);
    if (args->mask)
        printf("band        %.1f pixels\n", matte->band);
    printf("iterations  %d\nresidual    %.1e\n", report->iterations, report->residual);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (!args->trimap == !args->mask)
        return LM_FAIL(err, LM_BAD_USAGE, "give either --trimap or --mask");
    if (args->trimap && args->band > 0)
        return LM_FAIL(err, LM_BAD_USAGE, "--band is for a --mask; a trimap has its own");
    const lm_matte_files files = {
        {args->image, args->trimap, args->mask}, args->out, args->foreground};
    LM_TRY(lm_matte_files_check(&files, err));
    lm_trimap_job job = {.band = args->band, .settings = args->settings};
    LM_AUTO(lm_trimap_matte) matte = {0};
    LM_TRY(make_matte(args, &job, &matte, err));
    LM_TRY(lm_picture_write(args->out, &matte.alpha, &(lm_write_options){true, 16}, err));
    LM_AUTO(lm_picture) subject = {lm_image_take(&matte.subject)};
    if (args->foreground)
        LM_TRY(lm_matte_write_subject(args->foreground, &subject, err));
    LM_TRY(print(args, job.linear, &matte, err));
    if (!matte.report.converged)
        fprintf(stderr,
                "warning: the solver stopped at a residual of %.1e, above the tolerance, so the "
                "matte is unfinished; raise --iterations or --epsilon\n",
                matte.report.residual);
    return LM_OK;
}

LM_COMMAND(.name = "matte trimap",
           .summary = "Make a matte from a photograph and a trimap or a coarse mask.",
           .example = "lightmill matte trimap --image anna.jpg --trimap anna-trimap.png "
                      "-o alpha.png --foreground anna.png",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include "audit/score.h"

#include <stdio.h>
#include <string.h>

#include "cli/command.h"

typedef struct {
    lm_score_request request; /* first, so that its own offsets serve in the table */
    bool json;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, lm_score_request, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("predicted", TEXT, predicted, NULL, "a folder of maps, an HDF5 file, or a corpus"),
     .value_name = "PREDICTED", .positional = true, .required = true},
    {OPTION("truth", TEXT, truth, NULL, "the same, with the true maps"), .value_name = "TRUTH",
     .positional = true, .required = true},
    {OPTION("split", CHOICE, split, "auto", "of a corpus; auto takes those with a prediction"),
     .choices = "train|val|test|auto"},
    {OPTION("partial", FLAG, partial, NULL, "leave out the maps that only one side has")},
    {OPTION("field", TEXT, field, NULL, "the predictions' dataset, if it is not envmap"),
     .value_name = "NAME"},
    {OPTION("as-target", FLAG, as_target, NULL, "predictions are encoded as the field target is")},
    {OPTION("size", SIZE, size, NULL, "resize both maps to this first"), .min = 1,
     .max = LM_IMAGE_MAX_SIDE},
    {OPTION("masks", TEXT, masks, NULL, "white where seen: one picture, or a folder of them"),
     .value_name = "PATH"},
    {OPTION("scenes", TEXT, scenes, NULL, "a table of the true maps' names and their scenes"),
     .value_name = "FILE"},
    LM_SCORE_OPTIONS,
    {OPTION("confidence", REAL, confidence, "0.95", "of the intervals"), .min = 0.5, .max = 0.999},
    {OPTION("resamples", INT, resamples, "2000", "of the bootstrap"), .min = 100, .max = 100000},
    {OPTION("seed", LONG, seed, "0", "of the bootstrap"), .value_name = "S"},
    {OPTION("per-sample", FLAG, per_sample, NULL, "print JSON, with each sample's figures too")},
    LM_THREADS_OPTION(lm_score_request),
    LM_JSON_OPTION(arguments),
    {0},
};

static const char *text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static double number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void print_figure(const json_t *figure) {
    const char *unit = text(figure, "unit");
    bool plain = strcmp(unit, "none") == 0;
    int digits = plain ? 4 : 2;
    char peak[32] = "-";
    if (!isnan(number(figure, "peak")))
        snprintf(peak, sizeof peak, "%g", number(figure, "peak"));
    printf("%-13s %-12s %-8s %-4s %-12s %9.*f %-3.3s", text(figure, "metric"), text(figure, "part"),
           text(figure, "encoding"), peak, text(figure, "weighting"), digits,
           number(figure, "mean"), plain ? "" : unit);
    if (!isnan(number(figure, "low")))
        printf("  %.*f to %.*f", digits, number(figure, "low"), digits, number(figure, "high"));
    putchar('\n');
}

static void print_report(const lm_score_request *request, json_t *report) {
    const lm_score_settings *settings = &request->settings;
    printf("samples   %.0f", number(report, "samples"));
    const char *split;
    const json_t *count;
    json_object_foreach(json_object_get(report, "splits"), split, count)
        printf(", %lld in %s", json_integer_value(count), split);
    if (request->partial)
        printf(" (left out: %.0f true, %.0f predicted)", number(report, "unpredicted"),
               number(report, "unmatched"));
    printf("\nscenes    %.0f\n", number(report, "scenes"));
    printf("linear    radiance x %g%s\n", settings->exposure,
           settings->meter ? " x what puts the truth's 90th percentile at 0.8" : "");
    printf("srgb      the sRGB curve of that, clipped to 0..1\n"
           "log       log10(a x radiance + 1), clipped to 0..%g; a puts the truth's mean at %g\n"
           "window    %s\n",
           settings->log_decades, settings->log_mean,
           text(json_object_get(report, "settings"), "window"));
    const json_t *object = json_object_get(json_object_get(report, "settings"), "object");
    if (object)
        printf("object    %s, %s; the ground's albedo is %g\n", text(object, "name"),
               text(object, "material"), number(object, "ground"));
    printf("\n%-13s %-12s %-8s %-4s %-12s %9s      %g%% interval over scenes\n", "metric", "part",
           "encoding", "peak", "weighting", "mean", 100 * request->confidence);
    const json_t *figures = json_object_get(report, "figures");
    for (size_t i = 0; i < json_array_size(figures); i++)
        print_figure(json_array_get(figures, i));
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_score_request request = args->request;
    request.progress = lm_terminal_progress();
    json_auto_t *report = NULL;
    LM_TRY(lm_score(&request, &report, err));
    if (args->json || request.per_sample)
        return lm_print_json(json_incref(report), err);
    print_report(&request, report);
    return LM_OK;
}

LM_COMMAND(.name = "score", .summary = "Compare predicted environment maps with the true ones.",
           .details =
               "Maps are linear radiance, joined by id or by file name. The figures are PSNR, "
               "SSIM,\nthe angular error of the lights, and errors on three spheres.\n--object "
               "adds the errors on a path-traced object, and on the ground that it shades.",
           .example = "lightmill score predictions.h5 corpus --split test", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

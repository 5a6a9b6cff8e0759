#include <stdio.h>

#include "cli/command.h"
#include "core/cpu.h"
#include "matting/errors_folder.h"

typedef struct {
    const char *predicted, *truth, *trimaps;
    bool partial, json;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("predicted", TEXT, arguments, predicted, NULL, "a folder of mattes, or one matte"),
     .value_name = "PREDICTED", .positional = true, .required = true},
    {LM_OPTION("truth", TEXT, arguments, truth, NULL, "the same, with the true mattes"),
     .value_name = "TRUTH", .positional = true, .required = true},
    {LM_OPTION("trimaps", TEXT, arguments, trimaps, NULL, "count only their unknown pixels"),
     .value_name = "PATH"},
    {LM_OPTION("partial", FLAG, arguments, partial, NULL,
               "leave out the mattes that only one side has")},
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

static double figure(const json_t *row, const char *key) {
    return json_number_value(json_object_get(row, key));
}

static void print_figures(const json_t *row) {
    printf("%10.3f %10.6f %10.3f %12.3f  ", figure(row, "sad"), figure(row, "mse"),
           figure(row, "gradient"), figure(row, "connectivity"));
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    const lm_matte_scoring scoring = {args->predicted,
                                      args->truth,
                                      args->trimaps,
                                      args->partial,
                                      lm_cpu_threads(args->threads),
                                      lm_terminal_progress()};
    json_auto_t *report = NULL;
    LM_TRY(lm_mattes_score(&scoring, &report, err));
    if (args->json)
        return lm_print_json(json_incref(report), err);
    printf("%10s %10s %10s %12s\n", "SAD", "MSE", "gradient", "connectivity");
    const json_t *rows = json_object_get(report, "mattes");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        print_figures(json_array_get(rows, i));
        puts(json_string_value(json_object_get(json_array_get(rows, i), "name")));
    }
    print_figures(json_object_get(report, "mean"));
    printf("mean of %zu, over %s\n", json_array_size(rows),
           args->trimaps ? "unknown pixels" : "all pixels");
    if (args->partial)
        printf("left out: %.0f true, %.0f predicted\n", figure(report, "unpredicted"),
               figure(report, "unmatched"));
    return LM_OK;
}

LM_COMMAND(.name = "matte score", .summary = "Compare mattes with the true ones.",
           .details = "Files are joined by name. SAD, gradient and connectivity are sums in "
                      "thousands;\nMSE is a plain mean.",
           .example = "lightmill matte score predicted/ truth/ --trimaps trimaps/",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include <stdio.h>

#include "audit/policy_report.h"
#include "audit/tree.h"
#include "cli/command.h"

typedef struct {
    lm_policy_request request; /* first, so that its own offsets serve in the table */
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_POLICY_REQUEST(log, TEXT, NULL, "a corpus of the sequence recipe, or a recorded table"),
     .value_name = "LOG", .positional = true, .required = true},
    LM_POLICY_REQUEST_OPTIONS,
    LM_THREADS_OPTION(lm_policy_request),
    LM_JSON_OPTION(arguments),
    {0},
};

static void print_figure(const json_t *entry, const char *key, double factor, const char *unit) {
    const json_t *figure = json_object_get(entry, key);
    if (json_is_number(figure))
        printf("%9.2f %-2s", json_number_value(figure) * factor, unit);
    else
        printf("%9s   ", "-");
}

static void print_row(const char *name, const json_t *entry) {
    printf("%-14s", name);
    print_figure(entry, "interval", 1, "s");
    print_figure(entry, "camera_share", 100, "%");
    print_figure(entry, "battery_in_10_minutes", 1, "%");
    print_figure(entry, "psnr", 1, "dB");
    print_figure(entry, "psnr_seen", 1, "dB");
    putchar('\n');
    const json_t *sequences = json_object_get(entry, "schedule");
    for (size_t i = 0; i < json_array_size(sequences); i++) {
        const json_t *stretches = json_array_get(sequences, i);
        printf("    on:");
        for (size_t k = 0; k < json_array_size(stretches); k++)
            printf(" %g-%g", json_number_value(json_array_get(json_array_get(stretches, k), 0)),
                   json_number_value(json_array_get(json_array_get(stretches, k), 1)));
        putchar('\n');
    }
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    json_auto_t *report = NULL;
    LM_TRY(lm_policy_report(&args->request, &report, err));
    if (args->json)
        return lm_print_json(json_incref(report), err);
    printf("%-14s%11s %11s %11s %11s %11s\n", "policy", "interval", "camera on", "battery", "PSNR",
           "where seen");
    const json_t *policies = json_object_get(report, "policies");
    for (size_t i = 0; i < json_array_size(policies); i++) {
        const json_t *entry = json_array_get(policies, i);
        print_row(lm_tree_text(entry, "policy"), entry);
        if (json_object_get(entry, "equal_timer"))
            print_row("  equal timer", json_object_get(entry, "equal_timer"));
    }
    const char *reference = json_string_value(json_object_get(report, "reference"));
    printf("\n%g s in all. Battery is for 10 minutes. %s\n",
           json_number_value(json_object_get(report, "seconds")),
           !reference          ? "The log has no frames, so no change is seen and no map is scored."
           : *reference == 't' ? "PSNR is against the true map."
                               : "PSNR is against the always-on map.");
    if (!json_is_true(json_object_get(report, "has_motion")))
        puts("The log has no gyroscope or poses, so the phone is taken to be still.");
    return LM_OK;
}

LM_COMMAND(
        .name = "policy", .summary = "Compare ways of saving the back camera's energy on a log.",
        .details =
            "always: the camera never stops. timer: it streams for a window in every interval.\n"
            "adaptive: the interval is halved after a change, and grows otherwise. motion: the "
            "same,\n"
            "but it waits while the phone moves, and resets the timer once it is still.\n"
            "A table has the columns time, gyro_x, gyro_y, gyro_z and image; see docs/policies.md.",
        .example = "lightmill policy sequences/ --split test --plot policies.svg",
        .options = options, .arguments_size = sizeof(arguments), .run = run);

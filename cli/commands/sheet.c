#include <stdio.h>

#include "audit/contact_sheet.h"
#include "audit/tree.h"
#include "cli/exhibit_options.h"

typedef struct {
    lm_contact_request request;
    bool json;
} arguments;

static const lm_option options[] = {
    LM_EXHIBIT_PATH_OPTION,
    LM_OUTPUT_OPTION(lm_contact_request, "FILE.png", "the sheet"),
    {LM_OPTION("split", CHOICE, arguments, request.split, "all", "where to take samples from"),
     .choices = "train|val|test|all"},
    {LM_OPTION("count", INT, arguments, request.count, "24", "how many samples, evenly spread"),
     .min = 1, .max = 10000},
    {LM_OPTION("fields", TEXTS, arguments, request.fields, NULL,
               "a name or a pattern, in place of the views, alpha and maps"),
     .value_name = "NAME"},
    {LM_OPTION("height", INT, arguments, request.height, "128", "of each picture"), .min = 16,
     .max = 2048},
    {LM_OPTION("columns", INT, arguments, request.columns, "0", "0 suits a screen"), .max = 1000},
    LM_EXHIBIT_OPTIONS,
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_contact_request request = args->request;
    request.exhibit.progress = lm_terminal_progress();
    json_auto_t *report = NULL;
    LM_TRY(lm_contact_sheet(&request, &report, err));
    if (args->json)
        return lm_print_json(json_incref(report), err);
    lm_terminal_clear();
    printf("wrote %s: %lldx%lld, samples %zu\n", request.out, lm_tree_integer(report, "width"),
           lm_tree_integer(report, "height"), json_array_size(json_object_get(report, "samples")));
    return LM_OK;
}

LM_COMMAND(.name = "sheet", .summary = "Draw samples or panoramas as one PNG contact sheet.",
           .example = "lightmill sheet corpus --split val --count 12 -o sheet.png",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

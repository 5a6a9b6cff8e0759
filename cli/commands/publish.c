#include <stdio.h>

#include "cli/command.h"
#include "gen/bundle.h"

typedef struct {
    const char *corpus, *out;
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("corpus", TEXT, arguments, corpus, NULL, "a finished corpus, or a mixture"),
     .value_name = "DIR", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "BUNDLE", "a folder, or a file whose name ends in .json"),
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    json_auto_t *summary = NULL;
    LM_TRY(lm_bundle_publish(args->corpus, args->out, lm_terminal_progress(), &summary, err));
    if (args->json)
        return lm_print_json(json_incref(summary), err);
    printf("bundle    %s\n", args->out);
    static const char *const counts[] = {"samples", "sources", "subjects"};
    for (size_t i = 0; i < LM_COUNT(counts); i++) {
        json_int_t count = json_integer_value(json_object_get(summary, counts[i]));
        if (count)
            printf("%-9s %lld\n", counts[i], count);
    }
    puts("Anyone who has the sources makes the corpus from it with 'lightmill remake'.");
    return LM_OK;
}

LM_COMMAND(.name = "publish",
           .summary = "Write a bundle with no pixels, from which a corpus can be made again.",
           .details = "It has the config, and the names, hashes and labels of the sources, but no "
                      "folder\nof this machine. 'lightmill remake' makes the corpus from it.",
           .example = "lightmill publish corpus -o bundle.json", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

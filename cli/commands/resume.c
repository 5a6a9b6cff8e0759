#include "cli/command.h"
#include "cli/summary.h"

typedef struct {
    lm_generate_request request; /* first, so that its own offsets serve in the table */
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("folder", TEXT, lm_generate_request, out, NULL, "the --out of gen or submit"),
     .value_name = "DIR", .positional = true, .required = true},
    {LM_OPTION("panoramas", TEXTS, lm_generate_request, panoramas, NULL,
               "where they lie, if they have moved"),
     .value_name = "PATH"},
    LM_PHOTOS_OPTION(lm_generate_request),
    LM_RECORDINGS_OPTION(lm_generate_request),
    {LM_OPTION("subjects", TEXTS, lm_generate_request, subjects, NULL, "the same for subjects"),
     .value_name = "PATH"},
    LM_THREADS_OPTION(lm_generate_request),
    LM_CACHE_OPTIONS(lm_generate_request),
    LM_JSON_OPTION(arguments),
    {0}};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_generate_request request = args->request;
    request.progress = lm_terminal_progress();
    lm_generate_summary made;
    LM_TRY(lm_resume(&request, &made, err));
    return lm_print_made(request.out, &made, (lm_part){0}, args->json, err);
}

LM_COMMAND(.name = "resume", .summary = "Make what a corpus lacks, from its plan alone.",
           .details = "Unlike gen, it needs no config and does not read the finished shards again.",
           .example = "lightmill resume corpus", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

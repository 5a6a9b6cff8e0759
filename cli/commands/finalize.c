#include "cli/command.h"
#include "cli/summary.h"

typedef struct {
    const char *folder;
    int threads;
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("folder", TEXT, arguments, folder, NULL, "the --out of the tasks"),
     .value_name = "DIR", .positional = true, .required = true},
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0}};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_generate_summary made;
    LM_TRY(lm_finalize(args->folder, args->threads, lm_terminal_progress(), &made, err));
    return lm_print_made(args->folder, &made, (lm_part){0}, args->json, err);
}

LM_COMMAND(.name = "finalize", .summary = "Write a corpus's manifest, once its tasks have ended.",
           .details = "It names the shards that are missing, if any are. A lost manifest is made "
                      "again from\nthe shards.",
           .example = "lightmill finalize corpus", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

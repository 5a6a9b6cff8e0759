#include <limits.h>
#include <math.h>

#include "cli/dry_run.h"
#include "cli/gen_options.h"
#include "cli/summary.h"
#include "core/text.h"

typedef struct {
    lm_generate_request request; /* first, so that its own offsets serve in the table */
    const char *task;
    bool dry_run, json;
} arguments;

static const lm_option options[] = {
    LM_CORPUS_OPTIONS,
    LM_DRY_RUN_OPTION(arguments),
    {LM_OPTION("plan-only", FLAG, lm_generate_request, plan_only, NULL,
               "catalogue the inputs and write the plan, for tasks to share")},
    {LM_OPTION("task", TEXT, arguments, task, NULL, "make share I of N, counted from 0"),
     .value_name = "I/N"},
    LM_THREADS_OPTION(lm_generate_request),
    LM_INPUT_OPTIONS,
    LM_JSON_OPTION(arguments),
    {0}};

static bool take_count(const char **cursor, int *count) {
    double value;
    if (!lm_text_number(cursor, &value) || value < 0 || value > INT_MAX || value != floor(value))
        return false;
    *count = (int)value;
    return true;
}

static lm_status parse_task(const char *text, lm_part *task, lm_error *err) {
    const char *at = text;
    if (take_count(&at, &task->index) && *at++ == '/' && take_count(&at, &task->count) && !*at &&
        task->count)
        return LM_OK;
    return LM_FAIL(err, LM_BAD_USAGE, "--task %s: expected I/N, as 0/8 for the first of 8 tasks",
                   text);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_generate_request request = args->request;
    if (args->task)
        LM_TRY(parse_task(args->task, &request.task, err));
    request.progress = lm_terminal_progress();
    if (args->dry_run)
        return lm_print_dry_run(&request, args->json, err);
    lm_generate_summary made;
    LM_TRY(lm_generate(&request, &made, err));
    return lm_print_made(request.out, &made, request.task, args->json, err);
}

LM_COMMAND(.name = "gen",
           .summary = "Make a corpus from HDR panoramas, light-stage subjects or photographs.",
           .details = "The same command again resumes an unfinished corpus, makes damaged shards "
                      "anew,\nand leaves a sound corpus as it is. Tasks need no contact with each "
                      "other; after\nthe last, run 'lightmill finalize'.",
           .example = "lightmill gen dual-camera --panoramas hdris --out corpus --samples 10000",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

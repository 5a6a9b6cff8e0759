#include <limits.h>
#include <math.h>

#include "cli/command.h"
#include "cli/summary.h"
#include "core/text.h"

typedef struct {
    lm_generate_request request; /* first, so that its own offsets serve in the table */
    const char *task;
    bool json;
} arguments;

static const lm_option options[] = {
    LM_CONFIG_OPTIONS(lm_generate_request),
    {LM_OPTION("panoramas", TEXTS, lm_generate_request, panoramas, NULL,
               "folders, image files, or lists of them"),
     .value_name = "PATH", .required = true},
    {LM_OPTION("more", TEXTS, lm_generate_request, panoramas, NULL,
               "further panoramas, as in --panoramas *.exr"),
     .value_name = "PATH", .positional = true},
    {LM_OPTION("subjects", TEXTS, lm_generate_request, subjects, NULL,
               "light-stage captures, packs, folders of them, or builtin"),
     .value_name = "PATH"},
    LM_OUTPUT_OPTION(lm_generate_request, "DIR", "a new or empty folder, or a corpus to resume"),
    {LM_OPTION("seed", LONG, lm_generate_request, seed, "0", "another seed gives other samples"),
     .value_name = "S"},
    {LM_OPTION("samples", LONG, lm_generate_request, samples, NULL, "in all splits together"),
     .min = 1, .max = 1e12},
    {LM_OPTION("samples-per-source", INT, lm_generate_request, samples_per_source, NULL,
               "in place of --samples (200 if neither is given)"),
     .min = 1, .max = 1e9},
    {LM_OPTION("extend", FLAG, lm_generate_request, extend, NULL,
               "add the new sources or samples to the corpus in DIR")},
    {LM_OPTION("plan-only", FLAG, lm_generate_request, plan_only, NULL,
               "catalogue the inputs and write the plan, for tasks to share")},
    {LM_OPTION("task", TEXT, arguments, task, NULL, "make share I of N, counted from 0"),
     .value_name = "I/N"},
    LM_THREADS_OPTION(lm_generate_request),
    LM_CATALOGUE_OPTIONS(lm_generate_request),
    LM_FOLDER_OPTIONS(lm_generate_request, captures),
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
    lm_generate_summary made;
    LM_TRY(lm_generate(&request, &made, err));
    return lm_print_made(request.out, &made, request.task, args->json, err);
}

LM_COMMAND(.name = "gen", .summary = "Make a corpus from HDR panoramas and light-stage subjects.",
           .details = "The same command again resumes an unfinished corpus, makes damaged shards "
                      "anew,\nand leaves a sound corpus as it is. Tasks need no contact with each "
                      "other; after\nthe last, run 'lightmill finalize'.",
           .example = "lightmill gen dual-camera --panoramas hdris --out corpus --samples 10000",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

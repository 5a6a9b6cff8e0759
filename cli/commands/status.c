#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/slurm.h"
#include "core/geometry.h"
#include "formats/json.h"
#include "splits/source.h"
#include "store/output.h"
#include "store/output_folder.h"

typedef struct {
    const char *folder;
    int tasks;
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("folder", TEXT, arguments, folder, NULL, "the --out of gen or submit"),
     .value_name = "DIR", .positional = true, .required = true},
    {LM_OPTION("tasks", INT, arguments, tasks, NULL,
               "say which of N tasks are unfinished (default: as submitted)"),
     .min = 1, .max = LM_MAX_SHARDS},
    LM_JSON_OPTION(arguments),
    {0}};

typedef enum { QUEUED, UNFINISHED, RENDERED, COMPLETE } stage;
static const struct {
    const char *name, *meaning, *advice;
} stages[] = {
    {"queued", "submitted, and its first job has not ended well yet", "rerun"},
    {"unfinished", "shards are missing", "rerun"},
    {"rendered", "every shard is there, but not the manifest", "finish"},
    {"complete", "'lightmill verify' checks its bytes"},
};

typedef struct {
    json_t *record; /* what `submit` left; or NULL */
    lm_plan plan;
    bool *finished;
    int shards;      /* finished */
    int64_t samples; /* in those */
    stage stage;
    int tasks, unfinished;
    bool *due;     /* one a task */
    char *command; /* NULL if there is nothing to do */
} standing;

static void standing_free(standing *s) {
    json_decref(s->record);
    lm_plan_free(&s->plan);
    free(s->finished);
    free(s->due);
    free(s->command);
}

static const char *recorded(const standing *s, const char *key) {
    return json_string_value(json_object_get(s->record, key));
}

static lm_status look(const arguments *args, standing *s, lm_error *err) {
    const char *folder = args->folder;
    lm_error ignored;
    if (lm_json_read(lm_inside(folder, LM_WORK "/" LM_SUBMISSION).text, &s->record, &ignored))
        s->record = NULL;
    bool manifest = lm_folder_holds(folder, LM_MANIFEST_FILE);
    if (s->record && !lm_folder_holds(folder, LM_PLAN_FILE))
        return LM_OK;
    LM_TRY(lm_plan_read(folder, &s->plan, err));
    json_int_t submitted = json_integer_value(json_object_get(s->record, "tasks"));
    s->tasks = args->tasks ? args->tasks : (int)LM_MAX(LM_MIN(submitted, LM_MAX_SHARDS), 0);
    s->finished = lm_alloc(s->plan.shards, sizeof *s->finished);
    s->due = lm_alloc_zeroed(s->tasks, sizeof *s->due);
    if (!s->finished || !s->due)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_output_look(folder, &s->plan, s->finished, err));
    for (int shard = 0; shard < s->plan.shards; shard++) {
        s->shards += s->finished[shard];
        s->samples += s->finished[shard] ? lm_plan_slice(&s->plan, shard).samples : 0;
    }
    if (s->tasks)
        s->unfinished = lm_plan_tasks_due(&s->plan, s->finished, s->tasks, s->due);
    s->stage = s->shards < s->plan.shards ? UNFINISHED
               : !manifest                ? RENDERED
               : s->record                ? QUEUED
                                          : COMPLETE;
    return LM_OK;
}

/* It names the program and the folder in full, so that it runs from anywhere. */
static lm_status advise(const char *folder, standing *s, lm_error *err) {
    if (s->stage == COMPLETE)
        return LM_OK;
    LM_AUTO_FREE char *program = lm_program_path(), *full = realpath(folder, NULL);
    if (!program || !full)
        return LM_FAIL_ERRNO(err, "%s: cannot find its full path", folder);
    lm_words words = {(char *[]){program, s->stage == RENDERED ? "finalize" : "resume", full}, 3};
    const char *again = s->stage == RENDERED ? NULL : recorded(s, "command");
    s->command = again ? lm_format("%s", again) : lm_words_line(&words);
    return s->command ? LM_OK : LM_FAIL_MEMORY(err);
}

static json_t *tasks_json(const standing *s) {
    json_auto_t *list = json_array();
    for (int i = 0; i < s->tasks; i++)
        if (s->due[i] && json_array_append_new(list, json_integer(i)))
            return NULL;
    return s->tasks ? json_pack("{si sO}", "count", s->tasks, "unfinished", list) : json_null();
}

static json_t *standing_json(const standing *s) {
    json_auto_t *missing = json_array();
    for (int shard = 0; shard < s->plan.shards; shard++)
        if (!s->finished[shard] &&
            json_array_append_new(missing, json_string(lm_plan_slice(&s->plan, shard).path)))
            return NULL;
    LM_AUTO_FREE char *command = s->command ? lm_source_text(s->command) : NULL;
    return json_pack("{ss sb s{si si} s{sI sI} so ss? ss? ss? sO}", "state", stages[s->stage].name,
                     "complete", s->stage == COMPLETE, "shards", "done", s->shards, "total",
                     s->plan.shards, "samples", "done", (json_int_t)s->samples, "total",
                     (json_int_t)s->plan.samples, "tasks", tasks_json(s), "jobs",
                     recorded(s, "jobs"), "logs", recorded(s, "logs"), "command", command,
                     "missing", missing);
}

static void print_missing(const standing *s) {
    enum { NAMED = 3 };
    int named = 0, missing = s->plan.shards - s->shards;
    for (int shard = 0; named < LM_MIN(missing, NAMED); shard++)
        if (!s->finished[shard])
            printf("%s%s", named++ ? ", " : "missing   ", lm_plan_slice(&s->plan, shard).path);
    if (missing > named)
        printf(" and %d more", missing - named);
    fputs(missing ? "\n" : "", stdout);
}

static lm_status print_standing(const char *folder, const standing *s, lm_error *err) {
    LM_AUTO_FREE char *ranges = lm_slurm_ranges(s->due, s->tasks);
    if (!ranges)
        return LM_FAIL_MEMORY(err);
    printf("corpus    %s\nstate     %s: %s\n", folder, stages[s->stage].name,
           stages[s->stage].meaning);
    if (s->plan.json)
        printf("shards    %d of %d\nsamples   %" PRId64 " of %" PRId64 " (%" PRId64 "%%)\n",
               s->shards, s->plan.shards, s->samples, s->plan.samples,
               100 * s->samples / s->plan.samples);
    print_missing(s);
    if (s->tasks)
        printf("tasks     %d of %d finished%s%s\n", s->tasks - s->unfinished, s->tasks,
               s->unfinished ? "; not " : "", ranges);
    const char *jobs = recorded(s, "jobs"), *logs = recorded(s, "logs");
    if (jobs && *jobs)
        printf("jobs      'squeue --jobs %s' shows those that still wait or run\n", jobs);
    if (logs)
        printf("logs      %s\n", logs);
    if (s->command)
        printf("%-9s %s\n", stages[s->stage].advice, s->command);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(standing) s = {0};
    LM_TRY(look(args, &s, err));
    LM_TRY(advise(args->folder, &s, err));
    return args->json ? lm_print_json(standing_json(&s), err)
                      : print_standing(args->folder, &s, err);
}

LM_COMMAND(.name = "status",
           .summary = "Show how far a corpus is, and the command that finishes it.",
           .details = "It lists the folders and opens no shard, so it is quick and may run at any "
                      "time.",
           .example = "lightmill status corpus", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

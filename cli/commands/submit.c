#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/dry_run.h"
#include "cli/gen_options.h"
#include "cli/slurm.h"
#include "core/geometry.h"
#include "formats/json.h"
#include "gen/job.h"
#include "splits/roll.h"
#include "splits/source.h"
#include "store/output.h"
#include "store/output_folder.h"

enum { USUAL_CPUS = 8, USUAL_TASKS = 100, SHARDS_A_TASK = 4 };

typedef struct {
    lm_generate_request request; /* first, so that its own offsets serve in the table */
    int tasks, at_once, plan_threads;
    const char *logs;
    bool dry_run, print, json;
    lm_texts site;
} arguments;

static const lm_option options[] = {
    LM_CORPUS_OPTIONS,
    {LM_OPTION("tasks", INT, arguments, tasks, NULL,
               "in the job array (default: one for 4 shards, up to 100)"),
     .min = 1, .max = LM_MAX_SHARDS},
    {LM_OPTION("at-once", INT, arguments, at_once, NULL, "the most tasks that run together"),
     .min = 1, .max = LM_MAX_SHARDS},
    {LM_OPTION("threads", INT, lm_generate_request, threads, NULL,
               "processors a task (default 8, or all of the smallest node's)"),
     .min = 1, .max = 4096},
    {LM_OPTION("plan-threads", INT, arguments, plan_threads, NULL,
               "processors for the catalogue (default: as a task)"),
     .min = 1, .max = 4096},
    {LM_OPTION("logs", TEXT, arguments, logs, NULL, "for the jobs' logs (default: DIR.logs)"),
     .value_name = "FOLDER"},
    LM_DRY_RUN_OPTION(arguments),
    {LM_OPTION("print", FLAG, arguments, print, NULL, "show the sbatch commands, and send none")},
    LM_INPUT_OPTIONS,
    LM_JSON_OPTION(arguments),
    {LM_OPTION("site", TEXTS, arguments, site, NULL,
               "for sbatch, as in -- --partition cpu --time 2:00:00"),
     .value_name = "OPTION", .positional = true, .trailing = true},
    {0}};

/* A task uses the processors that it was given, even where nothing holds it to them. */
#define THREADS " --threads \"${SLURM_CPUS_PER_TASK:-0}\""

typedef struct {
    const arguments *args;
    lm_slurm slurm;
    char *program, *directory, *corpus, *logs;
    lm_words gen;
    bool planned; /* the folder's plan serves as it is */
    int tasks, wanted, cpus;
    bool *due;    /* one a task */
    json_t *jobs; /* sent so far */
} submission;

static void submission_free(submission *s) {
    free(s->program);
    free(s->directory);
    free(s->corpus);
    free(s->logs);
    lm_words_free(&s->gen);
    free(s->due);
    json_decref(s->jobs);
}

/* Like realpath, of a folder that need not be there yet. */
static char *full_path(const char *path) {
    char *real = realpath(path, NULL);
    LM_AUTO_FREE char *above = real ? NULL : lm_path_folder(path);
    if (!above || strcmp(above, path) == 0)
        return real;
    LM_AUTO_FREE char *start = full_path(above);
    const char *name = lm_path_name(path);
    if (!start || !*name || strcmp(name, ".") == 0)
        return start ? lm_format("%s", start) : NULL;
    return lm_format("%s/%s", start, name);
}

static lm_status locate(submission *s, lm_error *err) {
    const arguments *args = s->args;
    s->program = lm_program_path();
    s->directory = get_current_dir_name();
    if ((s->corpus = full_path(args->request.out)))
        s->logs = args->logs ? full_path(args->logs) : lm_format("%s.logs", s->corpus);
    if (!s->program || !s->directory || !s->logs)
        return LM_FAIL_ERRNO(err, "%s: cannot find its full path", args->request.out);
    s->slurm = (lm_slurm){s->program, s->directory, s->corpus, s->logs, &args->site, args->print};
    return lm_slurm_check(&s->slurm, err);
}

static int usual_tasks(const lm_job *job, bool planned) {
    int64_t samples =
        lm_samples_wanted(job, job->request, (int64_t)job->places.panorama_files.count);
    int64_t shards = planned ? job->plan.shards : samples / job->plan.shard_samples;
    return (int)LM_MIN(shards / SHARDS_A_TASK + 1, USUAL_TASKS);
}

/* Of an unfinished corpus, only the tasks that lack a shard. Of a finished one all, to mend it. */
static lm_status choose_tasks(submission *s, const lm_job *job, lm_error *err) {
    const lm_plan *plan = &job->plan;
    s->tasks = s->args->tasks ? s->args->tasks : usual_tasks(job, s->planned);
    s->due = lm_alloc_zeroed(s->tasks, sizeof *s->due);
    LM_AUTO_FREE bool *finished = lm_alloc_zeroed(plan->shards, sizeof *finished);
    if (!s->due || !finished)
        return LM_FAIL_MEMORY(err);
    if (s->planned)
        LM_TRY(lm_output_look(s->corpus, plan, finished, err));
    s->wanted = lm_plan_tasks_due(plan, finished, s->tasks, s->due);
    if (!s->planned || (!s->wanted && lm_folder_holds(s->corpus, LM_MANIFEST_FILE)))
        memset(s->due, true, s->wanted = s->tasks);
    return LM_OK;
}

static lm_status send_plan(submission *s, lm_error *err) {
    int threads = s->args->plan_threads;
    lm_slurm_job job = {"plan", &s->gen, " --plan-only" THREADS, threads ? threads : s->cpus,
                        .insist = threads};
    return lm_slurm_send(&s->slurm, &job, s->jobs, err);
}

/* Tasks that one array cannot hold go into further ones. N is written out, since a resubmitted
 * array has another SLURM_ARRAY_TASK_COUNT. */
static lm_status send_tasks(submission *s, lm_error *err) {
    LM_AUTO_FREE char *plan = lm_slurm_ids(s->jobs, 0, ':');
    LM_AUTO_FREE char *after = plan ? lm_format("afterok:%s", plan) : NULL;
    int size = lm_slurm_array_size(&s->slurm), at_once = s->args->at_once;
    int arrays = (s->tasks + size - 1) / size;
    for (int first = 0; first < s->tasks; first += size) {
        LM_AUTO_FREE char *indices =
            lm_slurm_ranges(s->due + first, LM_MIN(size, s->tasks - first));
        LM_AUTO_FREE char *limited = lm_format("%s%%%d", indices, LM_MAX(at_once / arrays, 1));
        LM_AUTO_FREE char *more =
            lm_format(" --task \"$((SLURM_ARRAY_TASK_ID + %d))/%d\"" THREADS, first, s->tasks);
        if (!after || !indices || !limited || !more)
            return LM_FAIL_MEMORY(err);
        lm_slurm_job job = {"task",
                            &s->gen,
                            more,
                            s->cpus,
                            .array = at_once ? limited : indices,
                            .dependency = *plan ? after : NULL};
        if (*indices)
            LM_TRY(lm_slurm_send(&s->slurm, &job, s->jobs, err));
    }
    return LM_OK;
}

/* It runs however the tasks end: then nothing stays queued for ever, and its log names what is
 * missing. */
static lm_status send_finalize(submission *s, lm_error *err) {
    LM_AUTO_FREE char *ids = lm_slurm_ids(s->jobs, !s->planned, ':');
    LM_AUTO_FREE char *after = ids ? lm_format("afterany:%s", ids) : NULL;
    if (!after)
        return LM_FAIL_MEMORY(err);
    lm_words words = {(char *[]){"finalize", s->corpus}, 2};
    lm_slurm_job job = {"finalize", &words, THREADS, 1, true, .dependency = *ids ? after : NULL};
    return lm_slurm_send(&s->slurm, &job, s->jobs, err);
}

/* For `status`. It is written before the last job is sent, which clears it away. */
static lm_status leave_record(const submission *s, lm_error *err) {
    LM_AUTO(lm_words) words = {0};
    lm_words_add(&words, "%s", s->program);
    lm_words_add(&words, "submit");
    lm_command_repeat((const char *[]){"tasks", "json", NULL}, &words);
    lm_words_add(&words, "--tasks=%d", s->tasks);
    for (int i = -1; s->args->site.count && i < s->args->site.count; i++)
        lm_words_add(&words, "%s", i < 0 ? "--" : s->args->site.items[i]);
    LM_AUTO_FREE char *line = lm_words_line(&words), *directory = lm_word_quote(s->directory);
    LM_AUTO_FREE char *ids = lm_slurm_ids(s->jobs, 0, ','), *logs = lm_source_text(s->logs);
    if (!line || !directory)
        return LM_FAIL_MEMORY(err);
    /* A command that is not UTF-8 is left out, and `status` then offers `resume`. */
    json_auto_t *record =
        json_pack("{so? si ss ss}", "command", json_sprintf("(cd %s && %s)", directory, line),
                  "tasks", s->tasks, "jobs", ids, "logs", logs);
    LM_TRY(lm_folder_create(lm_inside(s->corpus, LM_WORK).text, err));
    return lm_json_write(lm_inside(s->corpus, LM_WORK "/" LM_SUBMISSION).text, record, err);
}

static lm_status send_all(submission *s, lm_error *err) {
    int threads = s->args->request.threads;
    s->cpus = threads ? threads : lm_slurm_cpus(&s->slurm, USUAL_CPUS);
    lm_words_add(&s->gen, "gen");
    lm_command_repeat((const char *[]){"tasks", "at-once", "threads", "plan-threads", "logs",
                                       "print", "json", NULL},
                      &s->gen);
    if (!s->planned)
        LM_TRY(send_plan(s, err));
    LM_TRY(send_tasks(s, err));
    if (!s->slurm.pretend)
        LM_TRY(leave_record(s, err));
    return send_finalize(s, err);
}

/* All the jobs are queued, or none. */
static lm_status send_or_cancel(submission *s, lm_error *err) {
    bool had_logs = lm_path_exists(s->logs);
    LM_TRY(lm_folder_create(s->logs, err));
    lm_status status = access(s->logs, W_OK | X_OK)
                           ? LM_FAIL_ERRNO(err, "%s: cannot write logs there", s->logs)
                           : send_all(s, err);
    if (status)
        lm_slurm_cancel(s->jobs);
    if (status && !had_logs && !json_array_size(s->jobs))
        rmdir(s->logs);
    return status;
}

static lm_status report(const submission *s, lm_error *err) {
    LM_AUTO_FREE char *logs = lm_source_text(s->logs), *corpus = lm_word_quote(s->corpus);
    if (s->args->json || !corpus)
        return lm_print_json(json_pack("{si si ss sO}", "tasks", s->tasks, "tasks_sent", s->wanted,
                                       "logs", logs, "jobs", s->jobs),
                             err);
    for (size_t i = 0; i < json_array_size(s->jobs); i++) {
        const json_t *job = json_array_get(s->jobs, i);
        json_int_t id = json_integer_value(json_object_get(job, "id"));
        if (s->slurm.pretend)
            printf("# job %lld\n%s\n", id, json_string_value(json_object_get(job, "command")));
        else
            printf("%-9s job %lld\n", json_string_value(json_object_get(job, "step")), id);
    }
    if (!s->slurm.pretend)
        printf("sent      %d of %d task%s\nlogs      %s\nprogress  lightmill status %s\n",
               s->wanted, s->tasks, lm_plural(s->tasks), s->logs, corpus);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_generate_request request = args->request;
    request.progress = lm_terminal_progress();
    if (args->dry_run)
        return lm_print_dry_run(&request, args->json, err);
    LM_AUTO(submission) s = {args, .jobs = json_array()};
    LM_AUTO(lm_job) job = {0};
    LM_TRY(lm_job_open(&request, &job, err));
    LM_TRY(lm_job_adopt(&job, &s.planned, err));
    LM_TRY(locate(&s, err));
    LM_TRY(choose_tasks(&s, &job, err));
    LM_TRY(args->print ? send_all(&s, err) : send_or_cancel(&s, err));
    return report(&s, err);
}

LM_COMMAND(.name = "submit", .summary = "Make a corpus on a Slurm cluster.",
           .details =
               "It takes the options of gen, and queues the catalogue, an array of tasks and "
               "finalize.\nThe same command again sends only the tasks that are unfinished.",
           .example = "lightmill submit dual-camera --panoramas hdris --out corpus --tasks 100 -- "
                      "--partition cpu",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

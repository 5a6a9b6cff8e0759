#include "cli/slurm.h"

#include <stdio.h>
#include <string.h>

#include "core/geometry.h"
#include "formats/file.h"
#include "splits/source.h"

enum { DEFAULT_ARRAY_SIZE = 1001 };

lm_status lm_slurm_check(const lm_slurm *slurm, lm_error *err) {
    static const char *const ours[] = {"--array", "-a", "--wrap", "--test-only"};
    for (int i = 0; i < slurm->site->count; i++)
        for (size_t j = 0; j < LM_COUNT(ours); j++)
            if (strncmp(slurm->site->items[i], ours[j], strlen(ours[j])) == 0)
                return LM_FAIL(err, LM_BAD_USAGE,
                               "%s cannot be passed to sbatch; use --tasks, --at-once or --print",
                               ours[j]);
    if (strchr(slurm->logs, '\\'))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: Slurm drops a backslash from a log's path; give another --logs",
                       slurm->logs);
    size_t length = strlen(slurm->corpus);
    if (strncmp(slurm->logs, slurm->corpus, length) == 0 && strchr("/", slurm->logs[length]))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: inside the corpus; give --logs a folder outside it",
                       slurm->logs);
    return LM_OK;
}

/* NULL if there is no answer. A cluster that is out of reach is then reported by sbatch. */
static char *ask(const lm_slurm *slurm, char **words) {
    char *answer = NULL;
    lm_error ignored;
    if (slurm->pretend || lm_words_run(&(lm_words){words}, &answer, &ignored) == LM_OK)
        return answer;
    free(answer);
    return NULL;
}

static int number_after(const char *text, const char *key, int fallback) {
    const char *at = text ? strstr(text, key) : NULL;
    long number = at ? strtol(at + strlen(key) + strspn(at + strlen(key), " ="), NULL, 10) : 0;
    return number > 0 ? (int)number : fallback;
}

int lm_slurm_array_size(const lm_slurm *slurm) {
    LM_AUTO_FREE char *config = ask(slurm, (char *[]){"scontrol", "show", "config", NULL});
    int size = number_after(config, "MaxArraySize", DEFAULT_ARRAY_SIZE);
    return LM_MIN(size, number_after(config, "max_array_tasks", size));
}

int lm_slurm_cpus(const lm_slurm *slurm, int wanted) {
    LM_AUTO_FREE char *nodes =
        ask(slurm, (char *[]){"sinfo", "--noheader", "--exact", "--format=%c", NULL});
    long cpus;
    for (char *at = nodes; at && (cpus = strtol(at, &at, 10)) > 0;)
        wanted = (int)LM_MIN(wanted, cpus);
    return wanted;
}

/* sbatch reads % in a log's path as the start of a pattern. */
static char *literal_pattern(const char *path) {
    char *pattern = malloc(2 * strlen(path) + 1), *end = pattern;
    for (const char *at = path; pattern && (*end++ = *at); at++)
        if (*at == '%')
            *end++ = '%';
    return pattern;
}

/* The program takes the shell's place, so that Slurm's signals reach it. */
static char *script(const lm_slurm *slurm, const lm_slurm_job *job) {
    LM_AUTO_FREE char *directory = lm_word_quote(slurm->directory);
    LM_AUTO_FREE char *program = lm_word_quote(slurm->program);
    LM_AUTO_FREE char *words = lm_words_line(job->words);
    if (!directory || !program || !words)
        return NULL;
    return lm_format("cd %s && exec %s %s%s", directory, program, words, job->more);
}

/* Of two values for one option sbatch takes the later. */
static void compose(const lm_slurm *slurm, const lm_slurm_job *job, lm_words *words) {
    LM_AUTO_FREE char *logs = literal_pattern(slurm->logs), *line = script(slurm, job);
    words->failed = !logs || !line;
    lm_words_add(words, "sbatch");
    lm_words_add(words, "--job-name=%s-%s", lm_path_name(slurm->corpus), job->step);
    lm_words_add(words, "--output=%s/%s-%s.log", logs, job->step, job->array ? "%A_%a" : "%j");
    lm_words_add(words, "--open-mode=append");
    lm_words_add(words, "--requeue");
    if (!job->insist)
        lm_words_add(words, "--cpus-per-task=%d", job->cpus);
    for (int i = 0; i < slurm->site->count; i++)
        lm_words_add(words, "%s", slurm->site->items[i]);
    if (job->insist)
        lm_words_add(words, "--cpus-per-task=%d", job->cpus);
    if (job->array)
        lm_words_add(words, "--array=%s", job->array);
    if (job->dependency) {
        lm_words_add(words, "--dependency=%s", job->dependency);
        lm_words_add(words, "--kill-on-invalid-dep=yes");
    }
    lm_words_add(words, "--parsable");
    lm_words_add(words, "--wrap=%s", line);
}

/* The last line is "ID" or "ID;CLUSTER"; a site's wrapper may print others before it. */
static json_int_t job_id(char *answer, char **cluster) {
    json_int_t id = 0;
    for (char *line; (line = strsep(&answer, "\n"));)
        if (*line) {
            id = strtoll(line, &line, 10);
            *cluster = *line == ';' ? line + 1 : NULL;
        }
    return id;
}

lm_status lm_slurm_send(const lm_slurm *slurm, const lm_slurm_job *job, json_t *jobs,
                        lm_error *err) {
    LM_AUTO(lm_words) words = {0};
    compose(slurm, job, &words);
    json_int_t id = (json_int_t)json_array_size(jobs) + 1;
    LM_AUTO_FREE char *answer = NULL;
    char *cluster = NULL;
    if (!slurm->pretend) {
        lm_status status = lm_words_run(&words, &answer, err);
        if (status == LM_SYSTEM)
            lm_error_append(err, "; run this on a login node of a Slurm cluster");
        else if (status)
            lm_error_append(err, " on the %s job, for the reason above; see the options after --",
                            job->step);
        LM_TRY(status);
        if ((id = job_id(answer, &cluster)) <= 0)
            return LM_FAIL(err, LM_BAD_DATA,
                           "sbatch named no id for the %s job; see the options after --",
                           job->step);
    }
    LM_AUTO_FREE char *line = lm_words_line(&words), *text = line ? lm_source_text(line) : NULL;
    json_t *sent = json_pack("{ss sI ss* ss}", "step", job->step, "id", id, "cluster", cluster,
                             "command", text);
    return json_array_append_new(jobs, sent) ? LM_FAIL_MEMORY(err) : LM_OK;
}

static json_int_t id_at(const json_t *jobs, size_t index) {
    return json_integer_value(json_object_get(json_array_get(jobs, index), "id"));
}

char *lm_slurm_ids(const json_t *jobs, size_t first, char between) {
    char *text = lm_alloc_zeroed(json_array_size(jobs) + 1, sizeof ",-9223372036854775808");
    for (size_t i = first, used = 0; text && i < json_array_size(jobs); i++)
        used += sprintf(text + used, "%.*s%lld", i > first, &between, id_at(jobs, i));
    return text;
}

void lm_slurm_cancel(const json_t *jobs) {
    LM_AUTO(lm_words) words = {0};
    LM_AUTO_FREE char *answer = NULL;
    lm_error fault;
    lm_words_add(&words, "scancel");
    /* On this cluster the same numbers would be other jobs. */
    const char *cluster = json_string_value(json_object_get(json_array_get(jobs, 0), "cluster"));
    if (cluster)
        lm_words_add(&words, "--clusters=%s", cluster);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        lm_words_add(&words, "%lld", id_at(jobs, i));
    if (json_array_size(jobs) && lm_words_run(&words, &answer, &fault))
        fprintf(stderr, "note: job %lld may still be queued: %s\n", id_at(jobs, 0), fault.message);
}

char *lm_slurm_ranges(const bool *set, int count) {
    char *text = lm_alloc_zeroed(count + 1, sizeof ",2147483647"), *end = text;
    for (int i = 0; text && i < count; i++) {
        bool follows = i > 0 && set[i - 1], leads = i + 1 < count && set[i + 1];
        if (set[i] && !(follows && leads))
            end += sprintf(end, "%s%d", follows ? "-" : end > text ? "," : "", i);
    }
    return text;
}

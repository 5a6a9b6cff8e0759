#include "splits/survey.h"

#include <stdatomic.h>

#include "splits/inputs.h"
#include "splits/source.h"

typedef struct {
    int source;
    int64_t size; /* negative if the cache knew the file */
} job;

static int largest_first(const void *first, const void *second) {
    const job *a = first, *b = second;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size) : a->source - b->source;
}

static int64_t recall(const lm_catalogue *catalogue, lm_source *source) {
    struct stat facts;
    if (stat(source->file, &facts) != 0)
        return 0;
    return lm_source_recall(catalogue, &facts, source) ? -1 : facts.st_size;
}

static lm_status examine(const lm_catalogue *catalogue, lm_source *source, lm_error *err) {
    struct stat facts;
    LM_TRY(lm_input_check(source->file, &facts, err));
    /* Another process may have come to it meanwhile. */
    if (lm_source_recall(catalogue, &facts, source))
        return LM_OK;
    return lm_source_examine(catalogue, &facts, source, err);
}

static lm_status judge(const lm_catalogue *catalogue, lm_source *source, char **reason,
                       lm_error *err) {
    lm_status status = examine(catalogue, source, err);
    if (status != LM_BAD_DATA)
        return status;
    *reason = lm_source_reason(source->file, err);
    return *reason ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status step(const lm_catalogue *catalogue, int done, int total, lm_error *err) {
    const char *sources = lm_medium_plural(catalogue->request.medium);
    return lm_progress_step(catalogue->request.progress, sources, done, total)
               ? LM_OK
               : LM_FAIL(err, LM_STOPPED, "stopped while reading the %s", sources);
}

static lm_status run_jobs(lm_catalogue *catalogue, const job *jobs, int count, char **reasons,
                          lm_error *err) {
    _Atomic lm_status outcome = step(catalogue, 0, count, err);
    int done = 0, first = (int)(catalogue->request.lead * count);
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(catalogue->request.threads))
    for (int i = 0; i < count; i++) {
        if (outcome)
            continue;
        lm_error fault;
        int source = jobs[(first + i) % count].source;
        lm_status status = judge(catalogue, &catalogue->sources[source], &reasons[source], &fault);
#pragma omp critical(lm_survey)
        if (!outcome) {
            if (status)
                *err = fault;
            outcome = status ? status : step(catalogue, ++done, count, err);
        }
    }
    return outcome;
}

lm_status lm_survey(lm_catalogue *catalogue, char **reasons, lm_error *err) {
    LM_AUTO_FREE job *jobs = lm_alloc(catalogue->count, sizeof *jobs);
    if (!jobs)
        return LM_FAIL_MEMORY(err);
        /* Known files come first, so that their entries are in use before any new one needs room.
         */
#pragma omp parallel for schedule(dynamic, 16)                                                     \
    num_threads(lm_cpu_threads(catalogue->request.threads))
    for (int i = 0; i < catalogue->count; i++)
        jobs[i] = (job){i, recall(catalogue, &catalogue->sources[i])};
    /* A large file begun last would leave the other threads idle. */
    qsort(jobs, catalogue->count, sizeof *jobs, largest_first);
    int unknown = 0;
    while (unknown < catalogue->count && jobs[unknown].size >= 0)
        unknown++;
    return unknown ? run_jobs(catalogue, jobs, unknown, reasons, err) : LM_OK;
}

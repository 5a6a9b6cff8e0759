#include "splits/survey.h"

#include "core/loop.h"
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

static lm_status run_jobs(lm_catalogue *catalogue, const job *jobs, int count, char **reasons,
                          lm_error *err) {
    const lm_catalogue_request *request = &catalogue->request;
    lm_loop loop = {count, err, 1, request->progress, lm_medium_plural(request->medium)};
    if (!lm_progress_step(loop.progress, loop.unit, 0, count))
        return LM_FAIL(err, LM_STOPPED, "stopped before reading the %s", loop.unit);
    const int first = (int)(request->lead * count);
#pragma omp parallel num_threads(lm_cpu_threads(request->threads))
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        int source = jobs[(first + turn.index) % count].source;
        turn.status = judge(catalogue, &catalogue->sources[source], &reasons[source], &turn.err);
    }
    return loop.status;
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

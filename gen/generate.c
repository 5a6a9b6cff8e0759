#include "gen/generate.h"

#include <omp.h>
#include <string.h>

#include "core/cpu.h"
#include "core/geometry.h"
#include "gen/engine.h"
#include "gen/job.h"
#include "splits/assign.h"
#include "splits/roll.h"
#include "store/rebuild.h"

/* Each time, another process must have finished the corpus under this one. */
enum { ATTEMPTS = 4 };

static const char *what_is_scarce(const lm_generate_summary *made,
                                  const lm_split_settings *settings) {
    bool scenes = !lm_splits_suffice(settings, made->scenes);
    bool people = made->people && !lm_splits_suffice(settings, made->people);
    return scenes && people ? "scenes and people"
           : scenes         ? "scenes"
           : people         ? "people"
                            : "samples";
}

static void note_empty_splits(const lm_generate_summary *made, const lm_catalogue *catalogue) {
    const lm_catalogue_request *request = &catalogue->request;
    bool val = request->splits.val > 0 && !made->split_samples[LM_VAL];
    bool test = request->splits.test > 0 && !made->split_samples[LM_TEST];
    const char *names = val && test ? "val and test stay" : val ? "val stays" : "test stays";
    bool ruled = false;
    for (int i = 0; i < catalogue->rules.count; i++)
        ruled |= catalogue->rules.labels[i].pins || catalogue->rules.labels[i].frame;
    if ((val || test) && ruled)
        lm_progress_note(request->progress, "%s empty: the pins or blocks leave too little", names);
    else if (val || test)
        lm_progress_note(request->progress, "%s empty: there are too few %s to split", names,
                         what_is_scarce(made, &request->splits));
}

/* Of a list whose entries number their groups from 0. */
static int count_groups(const json_t *list, const char *key) {
    json_int_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count =
            LM_MAX(count, json_integer_value(json_object_get(json_array_get(list, i), key)) + 1);
    return (int)count;
}

static lm_generate_summary summarise(const lm_plan *plan) {
    const json_t *sources = json_object_get(plan->json, "sources");
    const json_t *subjects = json_object_get(plan->json, "subjects");
    lm_generate_summary summary = {.sources = (int)json_array_size(sources),
                                   .scenes = count_groups(sources, "scene"),
                                   .subjects = (int)json_array_size(subjects),
                                   .people = count_groups(subjects, "person"),
                                   .skipped =
                                       (int)json_array_size(json_object_get(plan->json, "skipped")),
                                   .shards = plan->shards,
                                   .samples = plan->samples,
                                   .rounds = plan->round_count};
    memcpy(summary.split_samples, plan->split_samples, sizeof plan->split_samples);
    return summary;
}

static lm_status finish(lm_output *output, lm_generate_summary *summary, lm_error *err) {
    LM_TRY(lm_output_finish(output, err));
    for (int shard = 0; shard < output->request.plan->shards; shard++)
        summary->bytes += output->receipts[shard].bytes;
    summary->own_shards = output->shards;
    summary->own_samples = output->samples;
    summary->complete = output->complete;
    return LM_OK;
}

/* Finds a task's sources and subjects, once it is known to need them. */
static lm_status stock(lm_job *job, const lm_output *output, lm_error *err) {
    const lm_generate_request *request = job->request;
    lm_workshop_request wanted = {.captures = &request->captures,
                                  .unused = {true, true, true},
                                  .cache = request->cache,
                                  .cache_gigabytes = request->cache_gigabytes,
                                  .threads = request->threads,
                                  .progress = request->progress};
    for (int shard = 0; shard < job->plan.shards; shard++)
        if (lm_part_has(request->task, &job->plan, shard))
            wanted.unused[lm_plan_slice(&job->plan, shard).split] = false;
    return output->due_shards && !job->workshop.catalogue.sources
               ? lm_workshop_stock(&job->plan, &job->places, &wanted, &job->workshop, err)
               : LM_OK;
}

static lm_status make_due(lm_job *job, lm_output *output, lm_generate_summary *summary,
                          lm_error *err) {
    LM_TRY(stock(job, output, err));
    LM_TRY(lm_engine_run(&job->workshop, output, err));
    summary->rendered += output->due_samples;
    return LM_OK;
}

static lm_status refuse_missing(const lm_output *output, lm_error *err) {
    const lm_output_request *request = &output->request;
    lm_roll missing = {0};
    for (int shard = 0; shard < request->plan->shards; shard++)
        if (output->due[shard])
            lm_roll_add(&missing, lm_plan_slice(request->plan, shard).path,
                        output->damaged[shard] ? "damaged" : "missing", "");
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s is not finished: %d of its %d shards %s yet to be made; run their tasks "
                   "again ('lightmill status' says which), or the same 'lightmill gen' without "
                   "--task:%s",
                   request->folder, missing.count, output->shards,
                   missing.count == 1 ? "is" : "are", missing.text);
}

/* Without a job, nothing can be rendered. */
static lm_status complete(const lm_output_request *request, lm_job *job,
                          lm_generate_summary *summary, lm_error *err) {
    for (int attempt = 1;; attempt++) {
        LM_AUTO(lm_output) output = {0};
        lm_status status = lm_output_open(request, &output, err);
        if (!status && output.due_shards)
            status = job ? make_due(job, &output, summary, err) : refuse_missing(&output, err);
        if (!status)
            status = finish(&output, summary, err);
        if (status != LM_SYSTEM || attempt == ATTEMPTS || !lm_output_was_overtaken(&output))
            return status;
    }
}

lm_status lm_generate(const lm_generate_request *request, lm_generate_summary *summary,
                      lm_error *err) {
    double started = omp_get_wtime();
    LM_AUTO(lm_job) job = {0};
    const lm_plan *plan = &job.plan;
    bool adopted = false;
    LM_TRY(lm_job_open(request, &job, err));
    if (request->task.count)
        LM_TRY(lm_job_adopt(&job, &adopted, err));
    if (!adopted) {
        LM_TRY(lm_job_plan(&job, err));
        LM_TRY(lm_output_fix_plan(request->out, plan, &job.stored, &job.workshop.catalogue, err));
    }
    *summary = summarise(plan);
    if (!adopted && !job.workshop.config.recipe->enlist)
        note_empty_splits(summary, &job.workshop.catalogue);
    /* To add a little to a large corpus should not mean reading all of it. */
    int trusted = request->extend ? plan->rounds[plan->round_count - 1].first_shard : 0;
    lm_output_request output = {
        request->out,     plan, request->task, trusted, lm_cpu_threads(request->threads),
        request->progress};
    if (!request->plan_only)
        LM_TRY(complete(&output, &job, summary, err));
    summary->seconds = omp_get_wtime() - started;
    return LM_OK;
}

lm_status lm_resume(const lm_generate_request *request, lm_generate_summary *summary,
                    lm_error *err) {
    double started = omp_get_wtime();
    LM_AUTO(lm_job) job = {request};
    lm_workshop_request wanted = {
        &request->panoramas,         &request->subjects,
        .cache = request->cache,     .cache_gigabytes = request->cache_gigabytes,
        .threads = request->threads, .progress = request->progress};
    LM_TRY(lm_plan_read(request->out, &job.plan, err));
    LM_TRY(lm_workshop_open(&job.plan, &wanted, &job.workshop, err));
    *summary = summarise(&job.plan);
    lm_output_request output = {request->out, &job.plan, .trusted = job.plan.shards,
                                .threads = lm_cpu_threads(request->threads),
                                .progress = request->progress};
    LM_TRY(complete(&output, &job, summary, err));
    summary->seconds = omp_get_wtime() - started;
    return LM_OK;
}

lm_status lm_finalize(const char *folder, int threads, const lm_progress *progress,
                      lm_generate_summary *summary, lm_error *err) {
    double started = omp_get_wtime();
    LM_AUTO(lm_plan) plan = {0};
    LM_TRY(lm_rebuild_plan_file(folder, progress, &plan, err));
    *summary = summarise(&plan);
    lm_output_request output = {folder, &plan, .trusted = plan.shards,
                                .threads = lm_cpu_threads(threads), .progress = progress};
    LM_TRY(complete(&output, NULL, summary, err));
    summary->seconds = omp_get_wtime() - started;
    return LM_OK;
}

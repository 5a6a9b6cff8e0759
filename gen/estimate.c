#include "gen/estimate.h"

#include <math.h>
#include <string.h>

#include "core/cpu.h"
#include "core/geometry.h"
#include "gen/job.h"
#include "gen/trial.h"
#include "splits/cache.h"
#include "splits/exclude.h"
#include "splits/source.h"
#include "store/output.h"

/* More new panoramas than both limits allow are not read on what may be a login node. Then some of
 * them, the pilots, stand in for all, and a few more time the reading. */
enum { MOST_NEW_FILES = 32, MOST_NEW_BYTES = 500000000, PILOTS = 12, TIMED = 8 };

typedef struct {
    const char *file;
    struct stat facts;
} newcomer;

/* The panoramas that the cache does not know, by size. */
typedef struct {
    newcomer *items;
    int count;
    double bytes;
    int files; /* new or not, but for those that are excluded */
} backlog;

static void backlog_free(backlog *unread) {
    free(unread->items);
}

static int by_size(const void *first, const void *second) {
    const newcomer *a = first, *b = second;
    off_t more = a->facts.st_size - b->facts.st_size;
    return more ? (more > 0) - (more < 0) : strcmp(a->file, b->file);
}

static lm_status find_backlog(const lm_job *job, backlog *unread, lm_error *err) {
    const lm_inputs *files = &job->places.panorama_files;
    const lm_renderer *renderer = &job->workshop.renderer;
    LM_AUTO(lm_catalogue)
    known = {.request.panorama = {renderer->needs.panorama_width, renderer->config->allow_ldr},
             .request.medium = renderer->config->recipe->medium};
    LM_TRY(lm_cache_open(job->request->cache, job->request->cache_gigabytes, &known.cache, err));
    LM_AUTO_FREE bool *excluded = lm_alloc_zeroed(files->count, sizeof *excluded);
    if (!excluded || !(unread->items = lm_alloc(files->count, sizeof(newcomer))))
        return LM_FAIL_MEMORY(err);
    if (job->request->exclude)
        LM_TRY(lm_exclude(job->request->exclude, files, NULL, excluded, err));
    for (const lm_input *input = files->items; input < files->items + files->count; input++) {
        if (excluded[input - files->items])
            continue;
        unread->files++;
        newcomer one = {input->file};
        if (stat(one.file, &one.facts) != 0 ||
            lm_source_recall(&known, &one.facts, &(lm_source){input->file}))
            continue;
        unread->items[unread->count++] = one;
        unread->bytes += (double)one.facts.st_size;
    }
    qsort(unread->items, unread->count, sizeof(newcomer), by_size);
    return LM_OK;
}

/* The middle of the `index`th of `count` equal parts. Pilots are even and timed files odd. */
static const newcomer *pick(const backlog *unread, int index, int count, bool timed) {
    int pairs = unread->count / 2;
    return &unread->items[2 * (int)((index + 0.5) / count * pairs) + timed];
}

/* With `pilots`, the plan is of those alone, each with its share of the samples. `request` is a
 * copy that outlives the job. */
static lm_status plan(lm_generate_request *request, const backlog *pilots, lm_job *job,
                      lm_error *err) {
    LM_TRY(lm_job_open(request, job, err));
    if (pilots) {
        int64_t files = pilots->files;
        request->samples = PILOTS * ((lm_samples_wanted(job, request, files) + files - 1) / files);
        request->samples_per_source = 0;
        job->places.panoramas.count = PILOTS;
        for (int i = 0; i < PILOTS; i++)
            job->places.panoramas.items[i] = pick(pilots, i, PILOTS, false)->file;
        /* Rules that name files would not find them. */
        request->exclude = NULL;
        lm_split_settings *splits = &job->workshop.config.splits;
        *splits = (lm_split_settings){.val = splits->val, .test = splits->test};
        memset(job->workshop.config.collections, 0, sizeof job->workshop.config.collections);
    }
    return lm_job_plan(job, err);
}

/* Plans once to fill the cache, and again to find what planning then costs. */
static lm_status plan_warm(lm_generate_request *request, const backlog *pilots, lm_job *job,
                           lm_estimate *estimate, lm_error *err) {
    double started = lm_core_seconds(), first = 0;
    if (request->cache_gigabytes > 0) {
        lm_generate_request copy = *request;
        LM_AUTO(lm_job) cold = {0};
        LM_TRY(plan(&copy, pilots, &cold, err));
        first = lm_core_seconds() - started;
        request->progress = NULL;
    }
    started = lm_core_seconds();
    LM_TRY(plan(request, pilots, job, err));
    estimate->core_seconds = lm_core_seconds() - started;
    estimate->cached_core_seconds = fmax(first - estimate->core_seconds, 0);
    return LM_OK;
}

static double bytes_of(const lm_costs *costs, int shards, int64_t samples) {
    return shards * costs->shard_bytes + (double)samples * costs->sample_bytes;
}

static void add_rendering(const lm_costs *costs, double prepared, lm_estimate *estimate) {
    estimate->bytes = bytes_of(costs, estimate->shards, estimate->samples);
    estimate->due_bytes = bytes_of(costs, estimate->due_shards, estimate->due_samples);
    estimate->core_seconds += prepared * costs->source_seconds +
                              estimate->due_shards * costs->shard_seconds +
                              (double)estimate->due_samples * costs->sample_seconds;
}

static lm_status count_exactly(const lm_job *job, const lm_costs *costs, lm_estimate *estimate,
                               lm_error *err) {
    const lm_plan *plan = &job->plan;
    LM_AUTO_FREE bool *finished = lm_alloc_zeroed(plan->shards, sizeof *finished);
    if (!finished)
        return LM_FAIL_MEMORY(err);
    if (job->stored.json)
        LM_TRY(lm_output_look(job->request->out, plan, finished, err));
    estimate->exact = true;
    estimate->sources = job->workshop.catalogue.count;
    estimate->shards = plan->shards;
    estimate->samples = plan->samples;
    memcpy(estimate->split_samples, plan->split_samples, sizeof plan->split_samples);
    int prepared = 0;
    for (int shard = 0, last = -1; shard < plan->shards; shard++) {
        if (finished[shard] || !lm_part_has(job->request->task, plan, shard))
            continue;
        lm_slice slice = lm_plan_slice(plan, shard);
        int first = LM_MAX(lm_plan_share_at(plan, slice.first), last + 1);
        last = lm_plan_share_at(plan, slice.first + slice.samples - 1);
        prepared += last + 1 - first;
        estimate->due_shards++;
        estimate->due_samples += slice.samples;
    }
    add_rendering(costs, prepared, estimate);
    return LM_OK;
}

/* Core-seconds for each byte of a new file. */
static lm_status time_reading(const lm_catalogue *catalogue, const backlog *unread, double *rate,
                              lm_error *err) {
    double started = lm_core_seconds(), bytes = 1;
    for (int i = 0; i < TIMED; i++) {
        const newcomer *one = pick(unread, i, TIMED, true);
        lm_status status =
            lm_source_examine(catalogue, &one->facts, &(lm_source){(char *)one->file}, err);
        LM_TRY(status == LM_BAD_DATA && catalogue->request.skip_bad ? LM_OK : status);
        bytes += (double)one->facts.st_size;
    }
    *rate = (lm_core_seconds() - started) / bytes;
    return LM_OK;
}

/* The share of so many sources like these that the cache has no room for. */
static double overflow(const lm_catalogue *catalogue, int sources) {
    const lm_medium *medium = catalogue->request.medium;
    double bytes = 0;
    for (int i = 0; i < catalogue->count; i++) {
        lm_size size = lm_medium_size(medium, catalogue->sources[i].size,
                                      catalogue->request.panorama.max_width);
        bytes += (double)size.width * size.height * lm_medium_channels(medium) * sizeof(float) *
                 sources / catalogue->count;
    }
    return fmax(1 - catalogue->request.cache_gigabytes * 1e9 / bytes, 0);
}

static lm_status extrapolate(const lm_generate_request *request, const lm_job *pilot,
                             const backlog *unread, lm_costs costs, lm_estimate *estimate,
                             lm_error *err) {
    const lm_catalogue *catalogue = &pilot->workshop.catalogue;
    int tasks = LM_MAX(request->task.count, 1), size = pilot->plan.shard_samples;
    estimate->sources = unread->files;
    estimate->samples = lm_samples_wanted(pilot, request, estimate->sources);
    estimate->due_samples = estimate->samples / tasks;
    double shards = 0;
    for (int split = 0; split < LM_SPLITS; split++)
        shards += ceil((double)estimate->samples * (double)pilot->plan.split_samples[split] /
                       (double)pilot->plan.samples / size);
    if (shards > LM_MAX_SHARDS)
        return LM_FAIL(err, LM_BAD_USAGE, "more than %d shards; raise shard_samples from %d",
                       LM_MAX_SHARDS, size);
    estimate->shards = (int)shards;
    estimate->due_shards = estimate->shards / tasks;

    double rate;
    LM_TRY(time_reading(catalogue, unread, &rate, err));
    double each = rate * unread->bytes / unread->count;
    /* What is in the cache now need not be read again; with no cache, planning has read it. */
    estimate->core_seconds += each * (unread->count - PILOTS - (catalogue->cache ? TIMED : 0));
    if (catalogue->cache) {
        estimate->cached_core_seconds += each * TIMED;
        costs.source_seconds +=
            each * (overflow(catalogue, estimate->sources) - overflow(catalogue, catalogue->count));
    }
    add_rendering(&costs, fmin(estimate->sources, (double)estimate->samples) / tasks, estimate);
    return LM_OK;
}

lm_status lm_estimate_corpus(const lm_generate_request *request, lm_estimate *estimate,
                             lm_error *err) {
    *estimate = (lm_estimate){0};
    LM_AUTO(lm_job) listing = {0};
    LM_AUTO(backlog) unread = {0};
    LM_TRY(lm_job_open(request, &listing, err));
    if (!listing.workshop.config.recipe->enlist)
        LM_TRY(find_backlog(&listing, &unread, err));
    /* Which shards a corpus lacks is known only from its whole plan. */
    bool exact =
        listing.stored.json || unread.count <= MOST_NEW_FILES || unread.bytes <= MOST_NEW_BYTES;
    lm_generate_request copy = *request;
    LM_AUTO(lm_job) job = {0};
    LM_TRY(plan_warm(&copy, exact ? NULL : &unread, &job, estimate, err));
    lm_costs costs = {0};
    LM_TRY(lm_trial_run(&job.workshop.renderer, &job.workshop.catalogue, &job.plan,
                        request->progress, &costs, err));
    estimate->core_seconds += lm_cpu_threads(request->threads) * costs.thread_seconds;
    return exact ? count_exactly(&job, &costs, estimate, err)
                 : extrapolate(request, &job, &unread, costs, estimate, err);
}

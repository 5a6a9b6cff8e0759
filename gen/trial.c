#include "gen/trial.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

#include "core/geometry.h"
#include "formats/file.h"
#include "store/manifest.h"
#include "store/shard.h"

enum {
    FEWEST_PROBES = 8,
    MOST_PROBES = 24,
    PATIENCE_SECONDS = 10,
    /* A source's first samples find nothing in the processor's caches, so a probe takes more. */
    PROBE_SAMPLES = 24,
};

typedef struct {
    const lm_plan *plan;
    lm_easel easel;
    lm_packer *packer;
    lm_packed packed;
    lm_shard *shard;
    char *unfinished, *finished; /* the shard's two names */
    double payload;              /* bytes packed for it */
} trial;

double lm_core_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double lap(double *clock) {
    double before = *clock;
    *clock = lm_core_seconds();
    return *clock - before;
}

static void trial_free(trial *t) {
    lm_shard_free(t->shard);
    lm_packed_free(&t->packed);
    lm_packer_free(t->packer);
    lm_easel_free(&t->easel);
    free(t->unfinished);
    free(t->finished);
}

static lm_status store(void *context, int index, const uint8_t *sample, lm_error *err) {
    (void)index;
    trial *t = context;
    LM_TRY(lm_packer_pack(t->packer, sample, &t->packed, err));
    for (int i = 0; i < t->easel.renderer->fields.count; i++)
        t->payload += (double)t->packed.sizes[i];
    return lm_shard_append(t->shard, &t->packed, err);
}

/* Makes a shard of the share's samples from `first` to `end`. */
static lm_status make_shard(trial *t, const lm_share *share, int64_t first, int64_t end,
                            const void *prepared, lm_costs *costs, lm_error *err) {
    const lm_renderer *renderer = t->easel.renderer;
    double clock = lm_core_seconds();
    /* The first and the last shard also hold the whole plan, so they are not typical. */
    json_auto_t *attributes = lm_shard_attributes(t->plan, t->plan->shards / 2);
    if (!attributes)
        return LM_FAIL_MEMORY(err);
    lm_shard_free(t->shard);
    t->payload = 0;
    LM_TRY(lm_shard_create(t->unfinished, &renderer->fields, renderer->config->compression,
                           end - first, attributes, &t->shard, err));
    costs->shard_seconds = lap(&clock);
    for (int64_t at = first; at < end;) {
        lm_span span = lm_span_at(share, renderer->needs.run_length, at, end);
        LM_TRY(lm_easel_render(&t->easel, t->plan, span, prepared, (lm_sink){store, t}, err));
        at += span.count;
    }
    lm_hash hash;
    int64_t bytes = 0;
    lm_status status = lm_shard_publish(t->shard, t->finished, &hash, &bytes, err);
    costs->sample_seconds = lap(&clock) / (double)(end - first);
    costs->sample_bytes = t->payload / (double)(end - first);
    costs->shard_bytes = (double)bytes - t->payload;
    unlink(t->finished);
    return status;
}

/* Takes the whole runs around a position. A source or a run is thus met as often as its samples
 * are many, and the plain mean over probes is the mean over samples. */
static lm_status probe(trial *t, int64_t position, lm_costs *costs, lm_error *err) {
    const lm_renderer *renderer = t->easel.renderer;
    const lm_share *share = &t->plan->shares[lm_plan_share_at(t->plan, position)];
    int run = renderer->needs.run_length, length = (PROBE_SAMPLES + run - 1) / run * run;
    int64_t first = position - (position - share->first) % length;
    int64_t end = LM_MIN(first + length, share->first + share->samples);
    double clock = lm_core_seconds();
    void *prepared;
    LM_TRY(lm_renderer_prepare(renderer, t->easel.catalogue, share->source, &prepared, err));
    costs->source_seconds = lap(&clock);
    lm_status status = make_shard(t, share, first, end, prepared, costs, err);
    renderer->config->recipe->release(prepared);
    return status;
}

static void blend(lm_costs *mean, lm_costs next, double weight) {
    mean->source_seconds += weight * (next.source_seconds - mean->source_seconds);
    mean->sample_seconds += weight * (next.sample_seconds - mean->sample_seconds);
    mean->sample_bytes += weight * (next.sample_bytes - mean->sample_bytes);
    mean->shard_seconds += weight * (next.shard_seconds - mean->shard_seconds);
    mean->shard_bytes += weight * (next.shard_bytes - mean->shard_bytes);
}

static lm_status start(trial *t, const lm_renderer *renderer, const lm_catalogue *catalogue,
                       lm_error *err) {
    const char *named = getenv("TMPDIR"), *folder = named && *named ? named : "/tmp";
    t->unfinished = lm_file_temporary_name(folder, "lightmill-trial");
    t->finished = lm_file_temporary_name(folder, "lightmill-trial");
    if (!t->unfinished || !t->finished)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_easel_create(renderer, catalogue, &t->easel, err));
    return lm_packer_create(&renderer->fields, renderer->config->compression, &t->packer, err);
}

lm_status lm_trial_run(const lm_renderer *renderer, const lm_catalogue *catalogue,
                       const lm_plan *plan, const lm_progress *progress, lm_costs *costs,
                       lm_error *err) {
    LM_AUTO(trial) t = {plan};
    LM_TRY(start(&t, renderer, catalogue, err));
    /* Making the same run twice shows what a thread pays only once. */
    double clock = lm_core_seconds();
    LM_TRY(probe(&t, 0, costs, err));
    double first = lap(&clock);
    LM_TRY(probe(&t, 0, costs, err));
    costs->thread_seconds = fmax(first - lap(&clock), 0);
    double deadline = clock + PATIENCE_SECONDS;
    int most = (int)LM_MIN(MOST_PROBES, plan->samples);
    for (int i = 0; i < most && (i < FEWEST_PROBES || lm_core_seconds() < deadline); i++) {
        if (!lm_progress_step(progress, "trial runs", i, most))
            return LM_FAIL(err, LM_STOPPED, "stopped during the trial runs");
        /* Steps of the golden ratio cover the plan evenly, wherever they stop. */
        double place = fmod(0.5 + i * 0.6180339887498949, 1);
        lm_costs next;
        LM_TRY(probe(&t, (int64_t)(place * (double)plan->samples), &next, err));
        blend(costs, next, 1.0 / (i + 1));
    }
    lm_progress_step(progress, "trial runs", most, most);
    return LM_OK;
}

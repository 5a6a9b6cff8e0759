#include "gen/generate.h"

#include <omp.h>
#include <string.h>

#include "core/cpu.h"
#include "gen/engine.h"

static lm_status start_plan(const lm_generate_request *request, const lm_renderer *renderer,
                            lm_plan *plan, lm_error *err) {
    const lm_config *config = renderer->config;
    lm_plan_settings settings = {.recipe = config->recipe->name,
                                 .config = config->resolved,
                                 .recipe_inputs = renderer->needs.inputs,
                                 .seed = request->seed,
                                 .shard_samples = config->shard_samples};
    return lm_plan_start(&settings, plan, err);
}

static lm_status find_sources(const lm_generate_request *request, const lm_renderer *renderer,
                              lm_catalogue *catalogue, lm_error *err) {
    lm_catalogue_request wanted = {
        .inputs = request->panoramas.items,
        .input_count = request->panoramas.count,
        .panorama = {renderer->needs.panorama_width, renderer->config->allow_ldr},
        .splits = renderer->config->splits,
        .skip_bad = request->skip_bad,
        .cache = request->cache,
        .cache_gigabytes = request->cache_gigabytes,
        .threads = lm_cpu_threads(request->threads),
        .progress = request->progress};
    return lm_catalogue_build(&wanted, catalogue, err);
}

static int64_t samples_wanted(const lm_generate_request *request, int64_t sources) {
    if (request->samples)
        return request->samples;
    return sources * (request->samples_per_source ? request->samples_per_source
                                                  : LM_DEFAULT_SAMPLES_PER_SOURCE);
}

static void note_empty_splits(const lm_plan *plan, const lm_catalogue *catalogue) {
    const lm_catalogue_request *request = &catalogue->request;
    bool val = request->splits.val > 0 && !plan->split_samples[LM_VAL];
    bool test = request->splits.test > 0 && !plan->split_samples[LM_TEST];
    const char *names = val && test ? "val and test stay" : val ? "val stays" : "test stays";
    if (val || test)
        lm_progress_note(request->progress, "%s empty: there are too few %s to split", names,
                         plan->share_count < catalogue->count ? "samples" : "scenes");
}

static lm_status write_corpus(const lm_generate_request *request, const lm_renderer *renderer,
                              const lm_catalogue *catalogue, const lm_plan *plan,
                              lm_generate_summary *summary, lm_error *err) {
    int threads = lm_cpu_threads(request->threads);
    LM_AUTO(lm_output) output = {0};
    LM_TRY(lm_output_open(request->out, plan, threads, request->progress, &output, err));
    note_empty_splits(plan, catalogue);
    for (int shard = 0; shard < plan->shards; shard++)
        if (!output.receipts[shard].bytes)
            summary->rendered += lm_plan_slice(plan, shard).samples;
    LM_TRY(lm_engine_run(renderer, catalogue, &output, threads, request->progress, err));
    for (int shard = 0; shard < plan->shards; shard++)
        summary->bytes += output.receipts[shard].bytes;
    return lm_output_finish(&output, err);
}

lm_status lm_generate(const lm_generate_request *request, lm_generate_summary *summary,
                      lm_error *err) {
    double started = omp_get_wtime();
    if (request->samples && request->samples_per_source)
        return LM_FAIL(err, LM_BAD_USAGE, "give --samples or --samples-per-source, not both");
    if (request->samples < 0 || request->samples_per_source < 0)
        return LM_FAIL(err, LM_BAD_USAGE, "a number of samples cannot be negative");
    LM_AUTO(lm_config) config = {0};
    LM_AUTO(lm_renderer) renderer = {0};
    LM_AUTO(lm_catalogue) catalogue = {0};
    LM_AUTO(lm_plan) plan = {0};
    LM_TRY(lm_config_load(request->config, request->set.items, request->set.count, &config, err));
    LM_TRY(lm_renderer_open(&config, &renderer, err));
    LM_TRY(start_plan(request, &renderer, &plan, err));
    /* The catalogue can take hours, so whatever can be refused without it is refused first. */
    LM_TRY(lm_output_check(request->out, &plan, err));
    LM_TRY(find_sources(request, &renderer, &catalogue, err));
    LM_TRY(lm_plan_spread(&plan, &catalogue, NULL, samples_wanted(request, catalogue.count), err));

    *summary = (lm_generate_summary){.sources = catalogue.count,
                                     .scenes = catalogue.scenes,
                                     .skipped = catalogue.skipped_count,
                                     .shards = plan.shards,
                                     .samples = plan.samples};
    memcpy(summary->split_samples, plan.split_samples, sizeof plan.split_samples);
    LM_TRY(write_corpus(request, &renderer, &catalogue, &plan, summary, err));
    summary->seconds = omp_get_wtime() - started;
    return LM_OK;
}

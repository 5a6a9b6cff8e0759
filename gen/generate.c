#include "gen/generate.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "core/cpu.h"
#include "formats/light_table.h"
#include "gen/engine.h"
#include "splits/assign.h"
#include "splits/roll.h"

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

static lm_status find_subjects(const lm_generate_request *request, const lm_recipe *recipe,
                               lm_inputs *found, lm_error *err) {
    if (recipe->meet && !request->subjects.count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the %s recipe needs subjects; give --subjects with light-stage captures or "
                       "packs, or --subjects builtin",
                       recipe->name);
    if (!recipe->meet && request->subjects.count)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "the %s recipe shows no subjects; leave out --subjects, or use the portrait config",
            recipe->name);
    if (request->captures.axes)
        LM_TRY(lm_axes_parse(request->captures.axes, &(lm_mat3){0}, err));
    /* A shell's pattern after --subjects leaves all but its first match among the panoramas. */
    for (int i = 0; recipe->meet && i < request->panoramas.count; i++) {
        const char *place = request->panoramas.items[i];
        if (lm_is_subject(place))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s: a subject among the panoramas; put --subjects before each one, or "
                           "name the folder that holds them",
                           place);
    }
    return lm_subjects_find(&request->subjects, found, err);
}

static void note_narrow_sources(const lm_catalogue *catalogue, int least_width) {
    lm_roll narrow = {0};
    for (int i = 0; i < catalogue->count; i++) {
        const lm_source *source = &catalogue->sources[i];
        char width[16];
        snprintf(width, sizeof width, "%d", source->size.width);
        if (source->size.width < least_width)
            lm_roll_add(&narrow, source->file, width, " wide");
    }
    if (narrow.count)
        lm_progress_note(catalogue->request.progress,
                         "backgrounds will be magnified more than the config allows from %d "
                         "panorama%s narrower than %d texels:%s",
                         narrow.count, lm_plural(narrow.count), least_width, narrow.text);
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
    LM_TRY(lm_catalogue_build(&wanted, catalogue, err));
    note_narrow_sources(catalogue, renderer->needs.least_panorama_width);
    return LM_OK;
}

static int64_t samples_wanted(const lm_generate_request *request, int64_t sources) {
    if (request->samples)
        return request->samples;
    return sources * (request->samples_per_source ? request->samples_per_source
                                                  : LM_DEFAULT_SAMPLES_PER_SOURCE);
}

static lm_status complete_plan(const lm_generate_request *request, const lm_catalogue *catalogue,
                               const lm_subjects *subjects, lm_plan *plan, lm_error *err) {
    json_auto_t *list = lm_subjects_json(subjects);
    if (!list)
        return LM_FAIL_MEMORY(err);
    return lm_plan_spread(plan, catalogue, list, samples_wanted(request, catalogue->count), err);
}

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
    if (val || test)
        lm_progress_note(request->progress, "%s empty: there are too few %s to split", names,
                         what_is_scarce(made, &request->splits));
}

static lm_status write_corpus(const lm_generate_request *request, const lm_renderer *renderer,
                              const lm_catalogue *catalogue, const lm_plan *plan,
                              lm_generate_summary *summary, lm_error *err) {
    int threads = lm_cpu_threads(request->threads);
    LM_AUTO(lm_output) output = {0};
    LM_TRY(lm_output_open(request->out, plan, threads, request->progress, &output, err));
    note_empty_splits(summary, catalogue);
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
    LM_AUTO(lm_inputs) found = {0};
    LM_AUTO(lm_subjects) subjects = {0};
    LM_AUTO(lm_renderer) renderer = {0};
    LM_AUTO(lm_catalogue) catalogue = {0};
    LM_AUTO(lm_plan) plan = {0};
    LM_TRY(lm_config_load(request->config, request->set.items, request->set.count, &config, err));
    LM_TRY(lm_renderer_open(&config, &renderer, err));
    LM_TRY(start_plan(request, &renderer, &plan, err));
    /* The catalogue can take hours, so whatever can be refused without it is refused first. */
    LM_TRY(find_subjects(request, config.recipe, &found, err));
    LM_TRY(lm_output_check(request->out, &plan, err));
    LM_TRY(find_sources(request, &renderer, &catalogue, err));
    if (config.recipe->meet) {
        LM_TRY(lm_subjects_open(&found, &request->captures, &catalogue, &subjects, err));
        LM_TRY(config.recipe->meet(renderer.state, &subjects, err));
    }
    LM_TRY(complete_plan(request, &catalogue, &subjects, &plan, err));

    *summary = (lm_generate_summary){.sources = catalogue.count,
                                     .scenes = catalogue.scenes,
                                     .subjects = subjects.count,
                                     .people = subjects.people,
                                     .skipped = catalogue.skipped_count,
                                     .shards = plan.shards,
                                     .samples = plan.samples};
    memcpy(summary->split_samples, plan.split_samples, sizeof plan.split_samples);
    LM_TRY(write_corpus(request, &renderer, &catalogue, &plan, summary, err));
    summary->seconds = omp_get_wtime() - started;
    return LM_OK;
}

/* The public functions that take a config, or make a corpus. */
#include "api/corpora.h"

#include "core/text.h"
#include "gen/phone/coverage.h"
#include "gen/recipes/lighting.h"

static lm_status coverage(const char *name, const char *const *set, double *solid_angle,
                          double *anchors, lm_error *err) {
    LM_REQUIRE(name, err);
    LM_REQUIRE(solid_angle, err);
    LM_REQUIRE(anchors, err);
    lm_texts changes = {0};
    LM_AUTO(lm_config) config = {0};
    const lm_lighting_settings *settings;
    LM_TRY(lm_api_take_texts(set, &changes, err));
    LM_TRY(lm_config_load(name, changes.items, changes.count, &config, err));
    LM_TRY(lm_lighting_rig_settings(&config, &settings, err));
    lm_coverage found = lm_rig_coverage(&settings->rig, false);
    *solid_angle = found.solid_angle;
    *anchors = found.anchors;
    return LM_OK;
}

lightmill_status lightmill_coverage(const char *config, const char *const *set, double *solid_angle,
                                    double *anchors) {
    return lm_api_status(coverage(config, set, solid_angle, anchors, lm_api_error()));
}

lm_status lm_api_split(const char *name, lm_split *split, lm_error *err) {
    for (*split = 0; *split < LM_SPLITS; ++*split)
        if (!name || lm_text_distance(name, lm_split_name(*split)) == 0)
            return LM_OK;
    return LM_FAIL(err, LM_BAD_USAGE, "'%s' is not a split; use train, val or test", name);
}

lm_status lm_api_take_job(const lightmill_job *job, lm_progress *progress,
                          lm_generate_request *request, lm_error *err) {
    LM_REQUIRE(job, err);
    *progress = (lm_progress){job->progress, job->note, job->context};
    *request = (lm_generate_request){
        .config = job->config,
        .out = job->out,
        .seed = job->seed,
        .samples = job->samples,
        .samples_per_source = job->samples_per_source,
        .threads = job->threads,
        .extend = job->extend,
        .plan_only = job->plan_only,
        .task = {job->task, job->tasks},
        .skip_bad = job->skip_bad,
        .cache = job->cache,
        .cache_gigabytes =
            job->cache_gigabytes ? fmax(job->cache_gigabytes, 0) : LM_CACHE_GIGABYTES,
        .progress = progress,
    };
    LM_TRY(lm_api_take_texts(job->set, &request->set, err));
    LM_TRY(lm_api_take_texts(job->panoramas, &request->panoramas, err));
    return lm_api_take_texts(job->subjects, &request->subjects, err);
}

static lm_status generate(const lightmill_job *job, lm_error *err) {
    lm_progress progress;
    lm_generate_request request;
    LM_TRY(lm_api_take_job(job, &progress, &request, err));
    LM_REQUIRE(job->config, err);
    LM_REQUIRE(job->panoramas, err);
    LM_REQUIRE(job->out, err);
    lm_generate_summary summary;
    return lm_generate(&request, &summary, err);
}

lightmill_status lightmill_generate(const lightmill_job *job) {
    return lm_api_status(generate(job, lm_api_error()));
}

static lm_status finalize(const char *folder, int threads, lm_error *err) {
    LM_REQUIRE(folder, err);
    lm_generate_summary summary;
    return lm_finalize(folder, threads, NULL, &summary, err);
}

lightmill_status lightmill_finalize(const char *folder, int threads) {
    return lm_api_status(finalize(folder, threads, lm_api_error()));
}

#include "gen/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/cpu.h"
#include "formats/light_table.h"
#include "splits/roll.h"
#include "store/output.h"
#include "store/output_folder.h"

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

static lm_status check_subjects(const lm_generate_request *request, const lm_recipe *recipe,
                                bool placed, lm_error *err) {
    if (recipe->meet && !request->subjects.count && !placed)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "the %s recipe needs subjects; give --subjects with %s, or --subjects builtin",
            recipe->name, lm_recipe_subjects(recipe)->wanted);
    if (!recipe->meet && !recipe->enlist && request->subjects.count)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "the %s recipe shows no subjects; leave out --subjects, or use the portrait config",
            recipe->name);
    if (request->captures.axes)
        LM_TRY(lm_axes_parse(request->captures.axes, &(lm_mat3){0}, err));
    /* A shell's pattern after --subjects leaves all but its first match among the panoramas. */
    for (int i = 0; recipe->meet && i < request->panoramas.count; i++) {
        const char *place = request->panoramas.items[i];
        if (lm_recipe_subjects(recipe)->is_one(place))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s: a subject among the panoramas; put --subjects before each one, or "
                           "name the folder that holds them",
                           place);
    }
    return LM_OK;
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

static lm_status check_request(const lm_generate_request *request, lm_error *err) {
    lm_part task = request->task;
    if (request->samples && request->samples_per_source)
        return LM_FAIL(err, LM_BAD_USAGE, "give --samples or --samples-per-source, not both");
    if (request->samples < 0 || request->samples_per_source < 0)
        return LM_FAIL(err, LM_BAD_USAGE, "a number of samples cannot be negative");
    if (task.count < 0 || task.index < 0 || (task.index && task.index >= task.count))
        return LM_FAIL(err, LM_BAD_USAGE, "--task %d/%d: tasks count from 0, so give 0 to %d",
                       task.index, task.count, task.count - 1);
    if (task.count && request->plan_only)
        return LM_FAIL(err, LM_BAD_USAGE, "give --task or --plan-only, not both");
    return LM_OK;
}

/* Whether the corpus's sources are taken as they were placed, rather than compared anew. */
static bool builds_on_stored(const lm_job *job) {
    return job->stored.json && (job->request->extend || job->stored.round_count > 1);
}

lm_status lm_job_open(const lm_generate_request *request, lm_job *job, lm_error *err) {
    lm_config *config = &job->workshop.config;
    job->request = request;
    LM_TRY(check_request(request, err));
    LM_TRY(lm_config_load(request->config, request->set.items, request->set.count, config, err));
    lm_places given = {0};
    LM_TRY(
        lm_places_sort_out(config->recipe, &request->panoramas, &request->subjects, &given, err));
    const lm_medium *medium =
        config->recipe->enlist && given.subjects.count ? NULL : config->recipe->medium;
    const char *option = medium && medium->decode ? config->recipe->name : lm_medium_plural(medium);
    /* The plan of a corpus that is being extended says where its inputs lie. */
    LM_AUTO_FREE char *plan =
        request->extend && request->out ? lm_format("%s/" LM_PLAN_FILE, request->out) : NULL;
    bool placed = plan && lm_path_exists(plan);
    if (!given.panoramas.count && !placed)
        return LM_FAIL(err, LM_BAD_USAGE, "--%s is missing: no %s were named", option,
                       lm_medium_plural(medium));
    if (config->recipe->enlist && request->out && request->samples_per_source)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "a recording has a sample for each frame; leave out --samples-per-source, "
                       "or give --samples for the start of each block");
    LM_TRY(lm_renderer_open(config, &job->workshop.renderer, err));
    LM_TRY(start_plan(request, &job->workshop.renderer, &job->plan, err));
    LM_TRY(check_subjects(request, config->recipe, placed, err));
    if (request->out)
        LM_TRY(lm_output_check(request->out, &job->plan, request->extend, &job->stored, err));
    LM_TRY(lm_places_find(config->recipe, &request->panoramas, &request->subjects, &job->stored,
                          builds_on_stored(job) ? LM_PLACES_TOGETHER : LM_PLACES_GIVEN,
                          &job->places, err));
    if (!job->places.panoramas.count || (config->recipe->meet && !job->places.subjects.count))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: its inputs are not where they lay; name them with --%s", request->out,
                       job->places.panoramas.count ? "subjects" : option);
    return LM_OK;
}

static lm_status find_sources(lm_job *job, lm_error *err) {
    const lm_generate_request *request = job->request;
    const lm_renderer *renderer = &job->workshop.renderer;
    lm_catalogue *catalogue = &job->workshop.catalogue;
    lm_catalogue_request wanted = {
        .inputs = job->places.panoramas.items,
        .input_count = job->places.panoramas.count,
        .panorama = {renderer->needs.panorama_width, renderer->config->allow_ldr},
        .splits = renderer->config->splits,
        .collections = renderer->config->collections,
        .skip_bad = request->skip_bad,
        .exclude = request->exclude,
        .cache = request->cache,
        .cache_gigabytes = request->cache_gigabytes,
        .threads = lm_cpu_threads(request->threads),
        .progress = request->progress,
        .medium = job->places.medium,
        .placed = builds_on_stored(job) ? job->stored.json : job->guide.json,
        .lead = request->task.count ? (double)request->task.index / request->task.count : 0};
    const lm_recipe *recipe = renderer->config->recipe;
    if (recipe->enlist)
        return recipe->enlist(renderer->state,
                              &(lm_enlistment){wanted, request->seed, request->samples}, catalogue,
                              err);
    LM_TRY(lm_catalogue_build(&wanted, catalogue, err));
    note_narrow_sources(catalogue, renderer->needs.least_panorama_width);
    return LM_OK;
}

static int usual_samples(const lm_job *job) {
    int own = job->workshop.config.recipe->samples_per_source;
    return own ? own : LM_DEFAULT_SAMPLES_PER_SOURCE;
}

int64_t lm_samples_wanted(const lm_job *job, const lm_generate_request *request, int64_t sources) {
    int each = request->samples_per_source;
    return request->samples ? request->samples : sources * (each ? each : usual_samples(job));
}

/* 0 where the request gives a total, or leaves the count to the corpus. */
static int per_source(const lm_job *job) {
    const lm_generate_request *request = job->request;
    if (request->samples || request->samples_per_source ||
        (builds_on_stored(job) && !job->workshop.config.recipe->enlist))
        return request->samples_per_source;
    return usual_samples(job);
}

static lm_status refuse(const lm_job *job, lm_status status, bool grows, lm_error *err) {
    status = lm_output_refuse(job->request->out, status, err);
    if (status && grows)
        lm_error_append(err, ", or give --extend to add to this one");
    return status;
}

/* Of a corpus that has been extended, whose own inputs lead both lists. */
static lm_status refuse_newcomers(const lm_job *job, lm_error *err) {
    const lm_round *last = &job->stored.rounds[job->stored.round_count - 1];
    const lm_workshop *shop = &job->workshop;
    if (shop->catalogue.count > last->sources)
        lm_error_set(err, "the source %s is new", shop->catalogue.sources[last->sources].path);
    else if (shop->subjects.count > last->subjects)
        lm_error_set(err, "the subject %s is new", shop->subjects.items[last->subjects].path);
    else
        return LM_OK;
    return refuse(job, LM_BAD_DATA, true, err);
}

static lm_status check_casting(const lm_plan *plan, const lm_subjects *subjects, lm_error *err) {
    bool cast[LM_SPLITS] = {0};
    for (int i = 0; i < subjects->count; i++)
        cast[subjects->items[i].split] = true;
    for (lm_split split = 0; split < LM_SPLITS; split++)
        if (subjects->count && plan->split_samples[split] && !cast[split])
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s would have panoramas but no subject; add subjects, or change the "
                           "splits",
                           lm_split_name(split));
    return LM_OK;
}

lm_status lm_job_plan(lm_job *job, lm_error *err) {
    const lm_generate_request *request = job->request;
    lm_workshop *shop = &job->workshop;
    LM_TRY(find_sources(job, err));
    if (shop->config.recipe->meet) {
        LM_TRY(lm_subjects_open(lm_recipe_subjects(shop->config.recipe), &job->places.subject_files,
                                &request->captures, &shop->catalogue, &shop->subjects, err));
        LM_TRY(shop->config.recipe->meet(shop->renderer.state, &shop->subjects, err));
    }
    if (builds_on_stored(job) && !request->extend)
        LM_TRY(refuse_newcomers(job, err));
    json_auto_t *subjects = lm_subjects_json(&shop->subjects);
    json_auto_t *places = lm_places_json(&job->places, &request->captures, &shop->config,
                                         &shop->catalogue, &job->stored);
    if (!subjects || !places)
        return LM_FAIL_MEMORY(err);
    lm_plan_contents contents = {&shop->catalogue,
                                 subjects,
                                 request->samples,
                                 per_source(job),
                                 builds_on_stored(job) ? &job->stored : NULL,
                                 places};
    LM_TRY(lm_plan_spread(&job->plan, &contents, err));
    LM_TRY(check_casting(&job->plan, &shop->subjects, err));
    if (!job->stored.json || (request->extend && job->plan.samples > job->stored.samples))
        return LM_OK;
    bool grows = job->plan.samples > job->stored.samples ||
                 shop->catalogue.count > job->stored.rounds[job->stored.round_count - 1].sources;
    LM_TRY(refuse(job, lm_plan_compare(&job->plan, job->stored.json, err), grows, err));
    /* What no hash covers may differ, and the manifest repeats some of that. A plan that was
     * rebuilt gets back what it lacks. */
    json_auto_t *kept = json_copy(job->stored.json);
    if (json_object_update_missing(kept, job->plan.json) ||
        json_object_update_missing_new(kept, json_pack("{s[]}", "skipped")) ||
        json_object_update_missing(kept, places))
        return LM_FAIL_MEMORY(err);
    lm_plan_free(&job->plan);
    return lm_plan_parse(kept, &job->plan, err);
}

static int64_t samples_asked(const lm_job *job) {
    if (job->request->samples)
        return job->request->samples;
    if (!per_source(job))
        return job->stored.samples;
    return lm_plan_samples_at(&job->stored, per_source(job), builds_on_stored(job));
}

lm_status lm_job_adopt(lm_job *job, bool *adopted, lm_error *err) {
    const lm_generate_request *request = job->request;
    *adopted = false;
    /* Only planning again shows whether a table that was edited now gives other splits. */
    if (!job->stored.json || !lm_places_rules_are_as_planned(&job->workshop.config, &job->stored))
        return LM_OK;
    int64_t asked = samples_asked(job), planned = job->stored.samples;
    bool same_files = lm_places_are_as_planned(&job->places, &job->stored);
    if (request->extend && (asked != planned || !same_files))
        return LM_OK;
    if (asked != planned) {
        lm_error_set(err, "the number of samples was %" PRId64 ", and is now %" PRId64, planned,
                     asked);
        return refuse(job, LM_BAD_USAGE, asked > planned, err);
    }
    if (!same_files)
        lm_progress_note(request->progress,
                         "files have come or gone since %s was planned; a task keeps to the plan",
                         request->out);
    *adopted = true;
    lm_plan_free(&job->plan);
    return lm_plan_parse(job->stored.json, &job->plan, err);
}

void lm_job_free(lm_job *job) {
    lm_workshop_free(&job->workshop);
    lm_places_free(&job->places);
    lm_plan_free(&job->plan);
    lm_plan_free(&job->stored);
    lm_plan_free(&job->guide);
}

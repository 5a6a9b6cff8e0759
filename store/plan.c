#include "store/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/version.h"
#include "formats/json.h"

lm_status lm_plan_start(const lm_plan_settings *settings, lm_plan *plan, lm_error *err) {
    *plan = (lm_plan){.seed = settings->seed, .shard_samples = settings->shard_samples};
    plan->json = json_pack("{si si ss sI sO ss}", "format", LM_FORMAT_VERSION, "renderer",
                           LM_RENDERER_VERSION, "recipe", settings->recipe, "seed",
                           (json_int_t)settings->seed, "config", settings->config, "recipe_inputs",
                           lm_hash_format(settings->recipe_inputs).text);
    return plan->json ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_plan_free(lm_plan *plan) {
    json_decref(plan->json);
    free(plan->shares);
    *plan = (lm_plan){0};
}

static int by_hash(const void *a, const void *b) {
    return lm_hash_compare(((const lm_share *)a)->hash, ((const lm_share *)b)->hash);
}

static int by_position(const void *first, const void *second) {
    const lm_share *a = first, *b = second;
    return a->split != b->split ? (int)a->split - (int)b->split : a->source - b->source;
}

static void divide(lm_plan *plan, const lm_catalogue *catalogue) {
    int count = catalogue->count;
    for (int i = 0; i < count; i++)
        plan->shares[i] = (lm_share){i, catalogue->sources[i].hash, catalogue->sources[i].split};
    /* The remainder goes by hash, since the first names may all be of one place. */
    qsort(plan->shares, count, sizeof(lm_share), by_hash);
    plan->share_count = plan->samples < count ? (int)plan->samples : count;
    for (int i = 0; i < plan->share_count; i++)
        plan->shares[i].samples = plan->samples / count + (i < plan->samples % count);
    qsort(plan->shares, plan->share_count, sizeof(lm_share), by_position);
    int64_t position = 0;
    for (lm_share *share = plan->shares; share < plan->shares + plan->share_count; share++) {
        share->first = position;
        position += share->samples;
        plan->split_samples[share->split] += share->samples;
    }
}

static lm_status count_shards(lm_plan *plan, lm_error *err) {
    for (int split = 0; split < LM_SPLITS; split++) {
        int64_t shards =
            (plan->split_samples[split] + plan->shard_samples - 1) / plan->shard_samples;
        if (plan->shards + shards > LM_MAX_SHARDS)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%" PRId64 " samples need more than the %d shards that a corpus may "
                           "have; raise shard_samples from %d",
                           plan->samples, LM_MAX_SHARDS, plan->shard_samples);
        plan->shards += plan->split_shards[split] = (int)shards;
    }
    return LM_OK;
}

static json_t *sources_json(const lm_plan *plan, const lm_catalogue *catalogue) {
    json_auto_t *sources = json_array();
    for (int i = 0; i < catalogue->count; i++)
        if (json_array_append_new(sources, lm_source_json(&catalogue->sources[i])) ||
            json_object_set_new(json_array_get(sources, i), "samples", json_integer(0)))
            return NULL;
    for (const lm_share *share = plan->shares; share < plan->shares + plan->share_count; share++)
        json_integer_set(json_object_get(json_array_get(sources, share->source), "samples"),
                         share->samples);
    return json_incref(sources);
}

static json_t *repairs_json(const lm_catalogue *catalogue) {
    json_int_t nan = 0, infinite = 0, negative = 0, hole = 0;
    for (int i = 0; i < catalogue->count; i++) {
        const lm_repairs *repairs = &catalogue->sources[i].repairs;
        nan += repairs->nan;
        infinite += repairs->infinite;
        negative += repairs->negative;
        hole += repairs->hole;
    }
    return json_pack("{sI sI sI sI}", "nan", nan, "infinite", infinite, "negative", negative,
                     "hole", hole);
}

static json_t *skipped_json(const lm_catalogue *catalogue) {
    json_auto_t *list = json_array();
    for (int i = 0; i < catalogue->skipped_count; i++)
        if (json_array_append_new(list, lm_skipped_json(&catalogue->skipped[i])))
            return NULL;
    return json_incref(list);
}

static json_t *inputs_json(const lm_catalogue_request *request) {
    json_auto_t *list = json_array();
    for (int i = 0; i < request->input_count; i++) {
        LM_AUTO_FREE char *absolute = realpath(request->inputs[i], NULL);
        /* JSON cannot hold a name that is not UTF-8, and no sample depends on this one. */
        json_t *name = json_string(absolute);
        if (json_array_append_new(list, name ? name : json_null()))
            return NULL;
    }
    return json_incref(list);
}

/* The hash covers what the JSON holds so far; what is added after it decides no sample. */
static lm_status describe(lm_plan *plan, const lm_catalogue *catalogue, json_t *subjects,
                          lm_error *err) {
    if (json_object_update_new(plan->json,
                               json_pack("{sI so}", "samples", (json_int_t)plan->samples, "sources",
                                         sources_json(plan, catalogue))) ||
        (json_array_size(subjects) && json_object_set(plan->json, "subjects", subjects)))
        return LM_FAIL_MEMORY(err);
    LM_AUTO_FREE char *text = json_dumps(plan->json, LM_JSON_STYLE | JSON_COMPACT);
    if (!text)
        return LM_FAIL_MEMORY(err);
    plan->hash = lm_hash_bytes(text, strlen(text));
    json_t *rest = json_pack("{ss ss so so so}", "plan", lm_hash_format(plan->hash).text,
                             "lightmill", LM_VERSION, "repairs", repairs_json(catalogue), "skipped",
                             skipped_json(catalogue), "inputs", inputs_json(&catalogue->request));
    return json_object_update_new(plan->json, rest) ? LM_FAIL_MEMORY(err) : LM_OK;
}

lm_status lm_plan_spread(lm_plan *plan, const lm_catalogue *catalogue, json_t *subjects,
                         int64_t samples, lm_error *err) {
    plan->samples = samples;
    if (!(plan->shares = lm_alloc(catalogue->count, sizeof(lm_share))))
        return LM_FAIL_MEMORY(err);
    divide(plan, catalogue);
    LM_TRY(count_shards(plan, err));
    return describe(plan, catalogue, subjects, err);
}

lm_slice lm_plan_slice(const lm_plan *plan, int shard) {
    lm_slice slice = {LM_TRAIN};
    for (; slice.split < LM_TEST && shard >= plan->split_shards[slice.split]; slice.split++) {
        shard -= plan->split_shards[slice.split];
        slice.first += plan->split_samples[slice.split];
    }
    int64_t before = (int64_t)shard * plan->shard_samples;
    int64_t left = plan->split_samples[slice.split] - before;
    slice.first += before;
    slice.samples = left < plan->shard_samples ? (int)left : plan->shard_samples;
    snprintf(slice.path, sizeof slice.path, "%s/shard-%05d.h5", lm_split_name(slice.split), shard);
    return slice;
}

int lm_plan_share_at(const lm_plan *plan, int64_t position) {
    int low = 0;
    for (int high = plan->share_count; high - low > 1;) {
        int middle = low + (high - low) / 2;
        if (plan->shares[middle].first <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

int64_t lm_plan_sample_id(const lm_plan *plan, const lm_share *share, int64_t ordinal) {
    /* Counting on from a random start, ids never meet within a source, and across sources as
     * seldom as two whole ranges do. */
    lm_random random = lm_random_for(lm_random_start(plan->seed, share->hash, 0), "id");
    return (int64_t)((lm_random_bits(&random) + (uint64_t)ordinal) & INT64_MAX);
}

/* Lays out a plan's shares and shards from its JSON. */
#include "store/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/geometry.h"
#include "core/version.h"
#include "formats/json.h"
#include "store/corpus.h"
#include "store/output_folder.h"
#include "store/seal.h"

void lm_plan_free(lm_plan *plan) {
    json_decref(plan->json);
    free(plan->shares);
    free(plan->rounds);
    *plan = (lm_plan){0};
}

lm_status lm_plan_hash(json_t *json, lm_hash *hash, lm_error *err) {
    static const char *const keys[] = {"format",   "renderer",      "recipe",  "seed",
                                       "config",   "recipe_inputs", "samples", "sources",
                                       "subjects", "earlier"};
    json_auto_t *hashed = json_object();
    for (size_t i = 0; i < LM_COUNT(keys); i++) {
        json_t *value = json_object_get(json, keys[i]);
        if (value && json_object_set(hashed, keys[i], value))
            return LM_FAIL_MEMORY(err);
    }
    LM_AUTO_FREE char *text = json_dumps(hashed, LM_JSON_STYLE | JSON_COMPACT);
    if (!text)
        return LM_FAIL_MEMORY(err);
    *hash = lm_hash_bytes(text, strlen(text));
    return LM_OK;
}

static lm_status malformed(lm_error *err) {
    return LM_FAIL(err, LM_BAD_DATA, "it does not hold a plan that lightmill made");
}

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* How many samples the source has once the round is made. */
static int64_t samples_after(const lm_plan *plan, int round, int source) {
    if (round == plan->round_count - 1)
        return integer_at(json_array_get(json_object_get(plan->json, "sources"), source),
                          "samples");
    const json_t *counts = round < 0 ? NULL : json_object_get(plan->rounds[round].json, "samples");
    return json_integer_value(json_array_get(counts, source));
}

static lm_status add_shares(lm_plan *plan, int round, lm_split split, size_t *capacity,
                            lm_error *err) {
    const json_t *sources = json_object_get(plan->json, "sources");
    for (int i = 0; i < plan->rounds[round].sources; i++) {
        lm_source source;
        int64_t before = samples_after(plan, round - 1, i), after = samples_after(plan, round, i);
        if (after == before && round < plan->round_count - 1)
            continue;
        if (after < before || after > INT64_MAX / 2 - plan->samples ||
            !lm_source_parse(json_array_get(sources, i), &source))
            return malformed(err);
        if (source.split != split || after == before)
            continue;
        LM_TRY(lm_reserve(&plan->shares, capacity, plan->share_count + 1, sizeof(lm_share), err));
        plan->shares[plan->share_count++] =
            (lm_share){i, source.hash, split, plan->samples, after - before, round, before};
        plan->samples += after - before;
        plan->rounds[round].split_samples[split] += after - before;
    }
    return LM_OK;
}

static lm_status add_shards(lm_plan *plan, lm_round *round, lm_split split, lm_error *err) {
    int64_t shards = (round->split_samples[split] + plan->shard_samples - 1) / plan->shard_samples;
    if (plan->shards + shards > LM_MAX_SHARDS)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%" PRId64 " samples need more than the %d shards that a corpus may have; "
                       "raise shard_samples from %d",
                       integer_at(plan->json, "samples"), LM_MAX_SHARDS, plan->shard_samples);
    round->first_number[split] = plan->split_shards[split];
    round->shards += round->split_shards[split] = (int)shards;
    plan->shards += (int)shards;
    plan->split_shards[split] += (int)shards;
    plan->split_samples[split] += round->split_samples[split];
    return LM_OK;
}

static lm_status lay_out(lm_plan *plan, lm_error *err) {
    const json_t *earlier = json_object_get(plan->json, "earlier");
    plan->round_count = (int)json_array_size(earlier) + 1;
    if (!(plan->rounds = lm_alloc(plan->round_count, sizeof(lm_round))))
        return LM_FAIL_MEMORY(err);
    int sources = (int)json_array_size(json_object_get(plan->json, "sources"));
    int subjects = (int)json_array_size(json_object_get(plan->json, "subjects"));
    size_t capacity = 0;
    for (int i = 0; i < plan->round_count; i++) {
        const json_t *past = json_array_get(earlier, i);
        lm_round *round = &plan->rounds[i];
        *round = (lm_round){past ? past : plan->json,
                            past ? (int)json_array_size(json_object_get(past, "samples")) : sources,
                            past ? (int)LM_MIN(integer_at(past, "subjects"), subjects) : subjects,
                            .first = plan->samples, .first_shard = plan->shards};
        for (lm_split split = 0; split < LM_SPLITS; split++) {
            LM_TRY(add_shares(plan, i, split, &capacity, err));
            LM_TRY(add_shards(plan, round, split, err));
        }
    }
    return plan->samples && plan->samples == integer_at(plan->json, "samples") ? LM_OK
                                                                               : malformed(err);
}

lm_status lm_plan_parse(json_t *json, lm_plan *plan, lm_error *err) {
    int64_t shard_samples = integer_at(json_object_get(json, "config"), "shard_samples");
    *plan = (lm_plan){json_copy(json), .seed = integer_at(json, "seed"),
                      .shard_samples = (int)shard_samples};
    if (!plan->json)
        return LM_FAIL_MEMORY(err);
    json_object_del(plan->json, "splits");
    json_object_del(plan->json, "checksum");
    if (integer_at(json, "format") > LM_FORMAT_VERSION)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it has format %" PRId64 ", and this lightmill reads format %d; update "
                       "lightmill",
                       integer_at(json, "format"), LM_FORMAT_VERSION);
    lm_hash stated;
    if (shard_samples < 1 || shard_samples > INT32_MAX ||
        !lm_hash_parse(json_string_value(json_object_get(json, "plan")), &stated))
        return malformed(err);
    LM_TRY(lm_plan_hash(json, &plan->hash, err));
    if (!lm_hash_equal(plan->hash, stated))
        return LM_FAIL(err, LM_BAD_DATA, "it does not match its own hash");
    return lay_out(plan, err);
}

lm_status lm_plan_read(const char *folder, lm_plan *plan, lm_error *err) {
    *plan = (lm_plan){0};
    LM_AUTO_FREE char *path = lm_format("%s/" LM_PLAN_FILE, folder);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_DATA, "%s: %s", folder,
                       lm_folder_holds(folder, LM_MIX_FILE)
                           ? "it is a mixture, which has no shards of its own; name one of the "
                             "corpora that 'lightmill inspect' lists in it"
                           : "it has no plan.json; name a folder that 'lightmill gen' has started");
    json_auto_t *json = NULL;
    lm_status status = lm_seal_read_json(path, &json, err);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; 'lightmill finalize' rebuilds it");
    LM_TRY(status);
    if ((status = lm_plan_parse(json, plan, err)))
        lm_error_prefix(err, "%s", path);
    return status;
}

static const lm_round *round_of(const lm_plan *plan, int shard) {
    const lm_round *round = &plan->rounds[plan->round_count - 1];
    while (shard < round->first_shard)
        round--;
    return round;
}

lm_slice lm_plan_slice(const lm_plan *plan, int shard) {
    const lm_round *round = round_of(plan, shard);
    lm_slice slice = {LM_TRAIN, round->first, .round = (int)(round - plan->rounds)};
    shard -= round->first_shard;
    for (; slice.split < LM_TEST && shard >= round->split_shards[slice.split]; slice.split++) {
        shard -= round->split_shards[slice.split];
        slice.first += round->split_samples[slice.split];
    }
    int64_t before = (int64_t)shard * plan->shard_samples;
    slice.first += before;
    slice.samples = (int)LM_MIN(round->split_samples[slice.split] - before, plan->shard_samples);
    slice.number = round->first_number[slice.split] + shard;
    snprintf(slice.path, sizeof slice.path, LM_SHARD_PATH, lm_split_name(slice.split),
             slice.number);
    return slice;
}

int lm_plan_shard_numbered(const lm_plan *plan, lm_split split, int number) {
    if (number < 0 || number >= plan->split_shards[split])
        return -1;
    const lm_round *round = &plan->rounds[plan->round_count - 1];
    while (number < round->first_number[split])
        round--;
    int shard = round->first_shard + number - round->first_number[split];
    for (lm_split before = 0; before < split; before++)
        shard += round->split_shards[before];
    return shard;
}

int lm_plan_task_of(const lm_plan *plan, int shard, int count) {
    const lm_round *round = round_of(plan, shard);
    return (int)((int64_t)(shard - round->first_shard) * count / round->shards);
}

int lm_plan_tasks_due(const lm_plan *plan, const bool *finished, int count, bool *due) {
    int found = 0;
    for (int shard = 0; shard < plan->shards; shard++) {
        bool *task = &due[lm_plan_task_of(plan, shard, count)];
        found += !finished[shard] && !*task;
        *task |= !finished[shard];
    }
    return found;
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

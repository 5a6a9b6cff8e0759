#include "store/manifest.h"

#include <string.h>

#include "core/cpu.h"

/* The members of the plan that a shard repeats, as they were in its round. */
static json_t *heading(const lm_plan *plan, int round) {
    static const char *const keys[] = {"format", "renderer", "lightmill", "plan",
                                       "recipe", "seed",     "config"};
    json_auto_t *json = json_object();
    for (size_t i = 0; i < LM_COUNT(keys); i++) {
        json_t *own = json_object_get(plan->rounds[round].json, keys[i]);
        if (json_object_set(json, keys[i], own ? own : json_object_get(plan->json, keys[i])))
            return NULL;
    }
    return json_incref(json);
}

/* Takes over both. */
static json_t *joined(json_t *first, json_t *second) {
    json_auto_t *json = first;
    return json_object_update_new(json, second) ? NULL : json_incref(json);
}

static json_t *indexed(const json_t *list, int index) {
    return joined(json_pack("{si}", "index", index), json_incref(json_array_get(list, index)));
}

static json_t *sources_in(const lm_plan *plan, const lm_slice *slice) {
    const json_t *all = json_object_get(plan->json, "sources");
    json_auto_t *list = json_array();
    int last = lm_plan_share_at(plan, slice->first + slice->samples - 1);
    for (int i = lm_plan_share_at(plan, slice->first); i <= last; i++) {
        const lm_share *share = &plan->shares[i];
        json_t *so_far = json_pack("{sI}", "samples", (json_int_t)share->ordinal + share->samples);
        if (json_array_append_new(list, joined(indexed(all, share->source), so_far)))
            return NULL;
    }
    return json_incref(list);
}

static json_t *subjects_in(const json_t *all, int count, const char *split) {
    json_auto_t *list = json_array();
    for (int i = 0; i < count; i++) {
        const char *its_split = json_string_value(json_object_get(json_array_get(all, i), "split"));
        if (its_split && strcmp(its_split, split) == 0 &&
            json_array_append_new(list, indexed(all, i)))
            return NULL;
    }
    return json_incref(list);
}

static json_t *hashes_before(const lm_plan *plan, int round) {
    json_auto_t *list = json_array();
    for (int i = 0; i < round; i++)
        if (json_array_append(list, json_object_get(plan->rounds[i].json, "plan")))
            return NULL;
    return json_incref(list);
}

/* The first `count` of a list. If there are `samples`, each entry gets its own. */
static json_t *start_of(const json_t *all, int count, const json_t *samples) {
    json_auto_t *list = json_array();
    for (int i = 0; i < count; i++) {
        json_t *entry = json_copy(json_array_get(all, i));
        if (json_array_append_new(list, entry) ||
            (samples && json_object_set(entry, "samples", json_array_get(samples, i))))
            return NULL;
    }
    return json_incref(list);
}

/* All that the plan's hash covered in that round, in the same order. */
static json_t *whole_plan(const lm_plan *plan, int index) {
    const lm_round *round = &plan->rounds[index];
    const json_t *now = plan->json, *then = round->json;
    json_int_t samples = then == now ? plan->samples : round[1].first;
    json_auto_t *sources = start_of(json_object_get(now, "sources"), round->sources,
                                    then == now ? NULL : json_object_get(then, "samples"));
    json_auto_t *subjects = start_of(json_object_get(now, "subjects"), round->subjects, NULL);
    json_auto_t *earlier = start_of(json_object_get(now, "earlier"), index, NULL);
    if (!subjects || !earlier)
        return NULL;
    return json_pack(
        "{sO sO sO sO sO sO sI sO sO* sO* sO sO}", "format", json_object_get(now, "format"),
        "renderer", json_object_get(now, "renderer"), "recipe", json_object_get(now, "recipe"),
        "seed", json_object_get(now, "seed"), "config", json_object_get(then, "config"),
        "recipe_inputs", json_object_get(now, "recipe_inputs"), "samples", samples, "sources",
        sources, "subjects", round->subjects ? subjects : NULL, "earlier", index ? earlier : NULL,
        "plan", json_object_get(then, "plan"), "lightmill", json_object_get(then, "lightmill"));
}

json_t *lm_shard_attributes(const lm_plan *plan, int shard) {
    lm_slice slice = lm_plan_slice(plan, shard);
    const char *split = lm_split_name(slice.split);
    const json_t *subjects = json_object_get(plan->json, "subjects");
    int count = plan->rounds[slice.round].subjects;
    json_t *json =
        joined(heading(plan, slice.round),
               json_pack("{ss ss ss so}", "kernels", lm_cpu_kernels_name(), "split", split, "shard",
                         slice.path, "sources", sources_in(plan, &slice)));
    if (subjects)
        json = joined(json, json_pack("{so}", "subjects", subjects_in(subjects, count, split)));
    if (slice.round)
        json = joined(json, json_pack("{so}", "earlier_plans", hashes_before(plan, slice.round)));
    /* So that a lost plan can be rebuilt, even while the round is unfinished. */
    const lm_round *round = &plan->rounds[slice.round];
    if (shard == round->first_shard || shard == round->first_shard + round->shards - 1)
        json = joined(json, json_pack("{so}", "whole_plan", whole_plan(plan, slice.round)));
    return json;
}

static json_t *entry_json(const lm_plan *plan, int shard, lm_receipt receipt) {
    lm_slice slice = lm_plan_slice(plan, shard);
    return json_pack("{ss si ss sI}", "path", slice.path, "samples", slice.samples, "hash",
                     lm_hash_format(receipt.hash).text, "bytes", (json_int_t)receipt.bytes);
}

static lm_receipt parse_entry(const json_t *entry) {
    lm_receipt receipt = {.bytes = json_integer_value(json_object_get(entry, "bytes"))};
    const char *hash = json_string_value(json_object_get(entry, "hash"));
    return receipt.bytes > 0 && lm_hash_parse(hash, &receipt.hash) ? receipt : (lm_receipt){0};
}

bool lm_record_is_of_plan(const lm_plan *plan, const json_t *json) {
    return json_equal(json_object_get(json, "plan"), json_object_get(plan->json, "plan"));
}

bool lm_record_admits(const json_t *record, const json_t *hash) {
    const json_t *earlier = json_object_get(record, "earlier");
    for (size_t i = 0; i < json_array_size(earlier); i++)
        if (json_equal(json_object_get(json_array_get(earlier, i), "plan"), hash))
            return true;
    return json_equal(json_object_get(record, "plan"), hash);
}

static json_t *hash_of_round(const lm_plan *plan, int shard) {
    return json_object_get(plan->rounds[lm_plan_slice(plan, shard).round].json, "plan");
}

json_t *lm_receipt_json(const lm_plan *plan, int shard, lm_receipt receipt) {
    return joined(json_pack("{sO}", "plan", hash_of_round(plan, shard)),
                  entry_json(plan, shard, receipt));
}

lm_receipt lm_receipt_parse(const lm_plan *plan, int shard, const json_t *json) {
    bool ours = json_equal(json_object_get(json, "plan"), hash_of_round(plan, shard));
    return parse_entry(ours ? json : NULL);
}

static json_t *splits_json(const lm_plan *plan, const lm_receipt *receipts) {
    json_auto_t *splits = json_object();
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        json_auto_t *shards = json_array();
        for (int i = 0; i < plan->split_shards[split]; i++) {
            int shard = lm_plan_shard_numbered(plan, split, i);
            if (json_array_append_new(shards, entry_json(plan, shard, receipts[shard])))
                return NULL;
        }
        json_int_t samples = plan->split_samples[split];
        if (json_object_set_new(splits, lm_split_name(split),
                                json_pack("{sI sO}", "samples", samples, "shards", shards)))
            return NULL;
    }
    return json_incref(splits);
}

json_t *lm_manifest_json(const lm_plan *plan, const lm_receipt *receipts) {
    json_t *manifest = json_copy(plan->json);
    json_object_del(manifest, "inputs");
    json_object_del(manifest, "places");
    return joined(manifest, json_pack("{so}", "splits", splits_json(plan, receipts)));
}

bool lm_manifest_parse(const lm_plan *plan, const json_t *manifest, lm_receipt *receipts) {
    const json_t *splits = lm_record_admits(plan->json, json_object_get(manifest, "plan"))
                               ? json_object_get(manifest, "splits")
                               : NULL;
    bool whole = true;
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        const json_t *shards =
            json_object_get(json_object_get(splits, lm_split_name(split)), "shards");
        for (int i = 0; i < plan->split_shards[split]; i++) {
            lm_receipt *receipt = &receipts[lm_plan_shard_numbered(plan, split, i)];
            *receipt = parse_entry(json_array_get(shards, i));
            whole &= receipt->bytes > 0;
        }
    }
    return whole;
}

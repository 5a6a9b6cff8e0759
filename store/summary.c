#include "store/summary.h"

#include <stdio.h>
#include <string.h>

/* Sources in scenes, or subjects of people. */
typedef struct {
    const char *list, *group_key, *groups;
} input_kind;

static json_t *counts_json(const json_t *list, const input_kind *kind, const char *split) {
    json_int_t count = 0;
    json_auto_t *groups = json_object(); /* as a set */
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *input = json_array_get(list, i);
        const char *its_split = json_string_value(json_object_get(input, "split"));
        if (split && (!its_split || strcmp(split, its_split) != 0))
            continue;
        char group[24];
        snprintf(group, sizeof group, "%lld",
                 json_integer_value(json_object_get(input, kind->group_key)));
        if (json_object_set_new(groups, group, json_null()))
            return NULL;
        count++;
    }
    return json_pack("{sI sI}", kind->list, count, kind->groups,
                     (json_int_t)json_object_size(groups));
}

/* Of one split, or with NULL of all. */
static json_t *totals_json(const lm_corpus *corpus, const char *split) {
    json_int_t samples = 0, shards = 0, bytes = 0;
    for (size_t i = 0; i < corpus->shard_count; i++) {
        const lm_corpus_shard *shard = &corpus->shards[i];
        if (split && strcmp(split, lm_split_name(shard->split)) != 0)
            continue;
        samples += shard->samples;
        bytes += shard->bytes;
        shards++;
    }
    static const input_kind kinds[] = {{"sources", "scene", "scenes"},
                                       {"subjects", "person", "people"}};
    json_auto_t *totals =
        json_pack("{sI sI sI}", "samples", samples, "shards", shards, "bytes", bytes);
    for (const input_kind *kind = kinds; kind < kinds + LM_COUNT(kinds); kind++) {
        const json_t *list = json_object_get(corpus->manifest, kind->list);
        if (list && json_object_update_new(totals, counts_json(list, kind, split)))
            return NULL;
    }
    return json_incref(totals);
}

static json_t *splits_json(const lm_corpus *corpus) {
    json_auto_t *splits = json_object();
    for (lm_split split = 0; split < LM_SPLITS; split++)
        if (json_object_set_new(splits, lm_split_name(split),
                                totals_json(corpus, lm_split_name(split))))
            return NULL;
    return json_incref(splits);
}

/* Summed from the sources, since a single shard has no total. */
static json_t *repairs_json(const lm_corpus *corpus) {
    json_auto_t *totals = json_object();
    const json_t *sources = json_object_get(corpus->manifest, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++) {
        json_t *repairs = json_object_get(json_array_get(sources, i), "repairs"), *count;
        const char *kind;
        json_object_foreach(repairs, kind, count) {
            uint64_t before = json_integer_value(json_object_get(totals, kind));
            if (json_object_set_new(totals, kind, json_integer(before + json_integer_value(count))))
                return NULL;
        }
    }
    return json_incref(totals);
}

static json_t *field_json(const lm_field *field) {
    json_t *shape = json_array();
    for (int axis = 0; axis < lm_field_rank(field); axis++)
        if (json_array_append_new(shape, json_integer(field->shape[axis]))) {
            json_decref(shape);
            return NULL;
        }
    return json_pack("{so ss ss ss ss}", "shape", shape, "type", lm_type_name(field->type),
                     "meaning", field->meaning, "units", field->units, "encoding", field->encoding);
}

static json_t *fields_json(const lm_fields *fields) {
    json_auto_t *json = json_object();
    for (int i = 0; i < fields->count; i++)
        if (json_object_set_new(json, fields->items[i].name, field_json(&fields->items[i])))
            return NULL;
    return json_incref(json);
}

lm_status lm_corpus_summary(const lm_corpus *corpus, json_t **summary, lm_error *err) {
    LM_AUTO(lm_reader) reader = {0};
    LM_TRY(lm_corpus_open_shard(corpus, &corpus->shards[0], &reader, err));
    json_t *manifest = corpus->manifest, *skipped = json_object_get(manifest, "skipped");
    json_auto_t *json =
        json_pack("{sO sO? sO? sO?}", "format", json_object_get(manifest, "format"), "recipe",
                  json_object_get(manifest, "recipe"), "seed", json_object_get(manifest, "seed"),
                  "plan", json_object_get(manifest, "plan"));
    if (json_object_update_new(json, totals_json(corpus, NULL)) ||
        json_object_update_new(json, json_pack("{so so so so}", "splits", splits_json(corpus),
                                               "repairs", repairs_json(corpus), "skipped",
                                               skipped ? json_incref(skipped) : json_array(),
                                               "fields", fields_json(&reader.fields))))
        return LM_FAIL_MEMORY(err);
    *summary = json_incref(json);
    return LM_OK;
}

#include "store/summary.h"

#include <stdio.h>
#include <string.h>

/* Sources in scenes, or subjects of people. */
typedef struct {
    const char *list, *group_key, *groups;
} input_kind;

static bool add_to(json_t *totals, const char *key, uint64_t more) {
    uint64_t sum = json_integer_value(json_object_get(totals, key)) + more;
    return json_object_set_new(totals, key, json_integer((json_int_t)sum)) == 0;
}

static bool count_inputs(const json_t *manifest, const input_kind *kind, const char *split,
                         json_t *totals) {
    const json_t *list = json_object_get(manifest, kind->list);
    if (!list)
        return true;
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
            return false;
        count++;
    }
    return add_to(totals, kind->list, count) &&
           add_to(totals, kind->groups, json_object_size(groups));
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
    for (const input_kind *kind = kinds; kind < kinds + LM_COUNT(kinds); kind++)
        for (int i = 0; i < corpus->member_count; i++)
            if (!count_inputs(corpus->members[i].manifest, kind, split, totals))
                return NULL;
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

bool lm_repairs_sum(const json_t *sources, json_t *totals) {
    for (size_t i = 0; i < json_array_size(sources); i++) {
        json_t *repairs = json_object_get(json_array_get(sources, i), "repairs"), *count;
        const char *kind;
        json_object_foreach(repairs, kind, count) {
            if (!add_to(totals, kind, json_integer_value(count)))
                return false;
        }
    }
    return true;
}

/* Members of a mixture may share a collection, which is then listed once. */
static bool add_collections(const json_t *manifest, json_t *list) {
    const char *name;
    json_t *terms;
    json_object_foreach(json_object_get(json_object_get(manifest, "config"), "collections"), name,
                        terms) {
        json_auto_t *entry =
            json_pack("{ss sO? sO?}", "name", name, "licence", json_object_get(terms, "licence"),
                      "credit", json_object_get(terms, "credit"));
        size_t i = 0;
        while (i < json_array_size(list) && !json_equal(json_array_get(list, i), entry))
            i++;
        if (i == json_array_size(list) && json_array_append(list, entry))
            return false;
    }
    return true;
}

/* Repairs are summed from the sources, since a single shard has no total. */
static json_t *notes_json(const lm_corpus *corpus) {
    json_auto_t *repairs = json_object(), *skipped = json_array(), *collections = json_array();
    for (int i = 0; i < corpus->member_count; i++) {
        const json_t *manifest = corpus->members[i].manifest;
        json_t *left_out = json_object_get(manifest, "skipped");
        if (!lm_repairs_sum(json_object_get(manifest, "sources"), repairs) ||
            !add_collections(manifest, collections) ||
            (json_is_array(left_out) && json_array_extend(skipped, left_out)))
            return NULL;
    }
    return json_pack("{sO sO sO}", "repairs", repairs, "skipped", skipped, "collections",
                     collections);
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

static bool are_alike(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"shape", "type", "units", "encoding"};
    for (size_t i = 0; i < LM_COUNT(keys); i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

/* The member's first shard. With `lenient`, its first that is not missing or damaged; and if there
 * is none, a reader with no fields. */
static lm_status open_typical(const lm_corpus *corpus, int member, bool lenient, lm_reader *reader,
                              lm_error *err) {
    for (size_t i = corpus->members[member].parts[LM_TRAIN].first_shard;
         i < corpus->shard_count && corpus->shards[i].member == member; i++) {
        lm_status status = lm_corpus_open_shard(corpus, &corpus->shards[i], reader, err);
        if (!lenient || status != LM_BAD_DATA)
            return status;
        lm_reader_free(reader);
    }
    return LM_OK;
}

/* `seen` has each field as it first came, and `votes` how many members have it like that. */
static lm_status poll_fields(const lm_corpus *corpus, int member, bool lenient, json_t *seen,
                             json_t *votes, lm_error *err) {
    LM_AUTO(lm_reader) reader = {0};
    LM_TRY(open_typical(corpus, member, lenient, &reader, err));
    for (int i = 0; i < reader.fields.count; i++) {
        const char *name = reader.fields.items[i].name;
        json_auto_t *field = field_json(&reader.fields.items[i]);
        if ((!json_object_get(seen, name) && json_object_set(seen, name, field)) ||
            !add_to(votes, name, are_alike(json_object_get(seen, name), field)))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

lm_status lm_corpus_fields(const lm_corpus *corpus, bool lenient, json_t **common, json_t **others,
                           lm_error *err) {
    json_auto_t *votes = json_object();
    *common = json_object();
    *others = json_array();
    for (int i = 0; i < corpus->member_count; i++)
        LM_TRY(poll_fields(corpus, i, lenient, *common, votes, err));
    const char *name;
    json_t *count;
    json_object_foreach(votes, name, count) {
        if (json_integer_value(count) == corpus->member_count)
            continue;
        json_object_del(*common, name);
        if (json_array_append_new(*others, json_string(name)))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

static json_t *origin_json(const json_t *manifest) {
    return json_pack("{sO sO? sO? sO?}", "format", json_object_get(manifest, "format"), "recipe",
                     json_object_get(manifest, "recipe"), "seed", json_object_get(manifest, "seed"),
                     "plan", json_object_get(manifest, "plan"));
}

static json_t *mixture_json(const lm_corpus *corpus, json_t *other_fields) {
    json_auto_t *json = json_deep_copy(corpus->mixture);
    for (int i = 0; i < corpus->member_count; i++) {
        const lm_corpus_part *parts = corpus->members[i].parts;
        json_t *entry = json_array_get(json_object_get(json, "members"), i);
        if (json_object_update_new(entry, origin_json(corpus->members[i].manifest)) ||
            json_object_set_new(entry, "splits",
                                json_pack("{sI sI sI}", "train",
                                          (json_int_t)parts[LM_TRAIN].samples, "val",
                                          (json_int_t)parts[LM_VAL].samples, "test",
                                          (json_int_t)parts[LM_TEST].samples)))
            return NULL;
    }
    json_t *rest = json_pack("{sI sO}", "epoch", (json_int_t)lm_corpus_length(corpus, LM_TRAIN),
                             "other_fields", other_fields);
    return json_object_update_new(json, rest) ? NULL : json_incref(json);
}

lm_status lm_corpus_summary(const lm_corpus *corpus, bool lenient, json_t **summary,
                            lm_error *err) {
    json_auto_t *fields = NULL, *others = NULL;
    LM_TRY(lm_corpus_fields(corpus, lenient, &fields, &others, err));
    json_auto_t *json =
        corpus->mixture ? mixture_json(corpus, others) : origin_json(corpus->members[0].manifest);
    if (json_object_update_new(json, totals_json(corpus, NULL)) ||
        json_object_set_new(json, "splits", splits_json(corpus)) ||
        json_object_update_new(json, notes_json(corpus)) || json_object_set(json, "fields", fields))
        return LM_FAIL_MEMORY(err);
    *summary = json_incref(json);
    return LM_OK;
}

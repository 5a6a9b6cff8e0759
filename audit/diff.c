#include "audit/diff.h"

#include <string.h>

/* Adds {key, a, b} for each leaf of two trees that differs. An absent one is null. */
static lm_status compare(const char *name, json_t *a, json_t *b, json_t *changes, lm_error *err) {
    if (a == b || json_equal(a, b))
        return LM_OK;
    if (!json_is_object(a) || !json_is_object(b))
        return json_array_append_new(changes,
                                     json_pack("{ss sO? sO?}", "key", name, "a", a, "b", b))
                   ? LM_FAIL_MEMORY(err)
                   : LM_OK;
    json_auto_t *either = json_copy(a);
    if (json_object_update(either, b))
        return LM_FAIL_MEMORY(err);
    for (void *at = json_object_iter(either); at; at = json_object_iter_next(either, at)) {
        const char *key = json_object_iter_key(at);
        LM_AUTO_FREE char *inner = lm_format("%s%s%s", name, *name ? "." : "", key);
        LM_TRY(inner
                   ? compare(inner, json_object_get(a, key), json_object_get(b, key), changes, err)
                   : LM_FAIL_MEMORY(err));
    }
    return LM_OK;
}

static lm_status compare_keys(const char *const *keys, const json_t *a, const json_t *b,
                              json_t *changes, lm_error *err) {
    for (; *keys; keys++)
        LM_TRY(compare(*keys, json_object_get(a, *keys), json_object_get(b, *keys), changes, err));
    return LM_OK;
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* A new object of the inputs by this member; with `others`, only of those whose hash it lacks. */
static json_t *index_by(const json_t *inputs, const char *key, const json_t *others) {
    json_auto_t *index = json_object();
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        json_t *input = json_array_get(inputs, i);
        if (!json_object_get(others, text_at(input, "hash")) &&
            json_object_set(index, text_at(input, key), input))
            return NULL;
    }
    return json_incref(index);
}

/* Scenes and people are left out: their numbers shift whenever an input comes or goes. */
static lm_status compare_input(const json_t *a, const json_t *b, json_t *changed, lm_error *err) {
    static const char *const keys[] = {"path", "hash",   "split", "samples",    "weight",
                                       "name", "groups", "tags",  "collection", NULL};
    size_t before = json_array_size(changed);
    LM_TRY(compare_keys(keys, a, b, changed, err));
    for (size_t i = before; i < json_array_size(changed); i++)
        if (json_object_set(json_array_get(changed, i), "path", json_object_get(a, "path")))
            return LM_FAIL_MEMORY(err);
    return LM_OK;
}

/* Inputs are paired by hash, and those that remain by name. */
static lm_status compare_inputs(const json_t *first, const json_t *second, const char *list,
                                json_t *report, lm_error *err) {
    const json_t *a = json_object_get(first, list), *b = json_object_get(second, list);
    json_auto_t *in_a = index_by(a, "hash", NULL), *left = index_by(b, "hash", NULL);
    json_auto_t *by_name = index_by(b, "path", in_a), *changed = json_array();
    json_auto_t *only_a = json_array(), *only_b = json_array();
    bool failed = !in_a || !left || !by_name;
    for (size_t i = 0; !failed && i < json_array_size(a); i++) {
        const json_t *input = json_array_get(a, i);
        const json_t *other = json_object_get(left, text_at(input, "hash"));
        other = other ? other : json_object_get(by_name, text_at(input, "path"));
        if (!other) {
            failed = json_array_append(only_a, json_object_get(input, "path"));
            continue;
        }
        LM_TRY(compare_input(input, other, changed, err));
        json_object_del(left, text_at(other, "hash"));
    }
    for (void *at = json_object_iter(left); at; at = json_object_iter_next(left, at))
        failed |= json_array_append(only_b, json_object_get(json_object_iter_value(at), "path"));
    json_t *found = json_pack("{sI sI sO sO sO}", "a", (json_int_t)json_array_size(a), "b",
                              (json_int_t)json_array_size(b), "only_a", only_a, "only_b", only_b,
                              "changed", changed);
    return json_object_set_new(report, list, found) || failed ? LM_FAIL_MEMORY(err) : LM_OK;
}

/* A new object that has, by name, each field's type and shape. */
static lm_status describe_fields(const lm_corpus *corpus, int member, json_t **fields,
                                 lm_error *err) {
    const lm_corpus_shard *shard = corpus->shards;
    while (shard->member != member)
        shard++;
    LM_AUTO(lm_reader) reader = {0};
    LM_TRY(lm_corpus_open_shard(corpus, shard, &reader, err));
    *fields = json_object();
    for (const lm_field *f = reader.fields.items; f < reader.fields.items + reader.fields.count;
         f++) {
        char form[128];
        int length = sprintf(form, "%s", lm_type_name(f->type));
        for (int axis = 0; axis < lm_field_rank(f); axis++)
            length += sprintf(form + length, "%c%d", axis ? 'x' : ' ', f->shape[axis]);
        if (json_object_set_new(*fields, f->name, json_string(form)))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

/* Whether any list in it has an entry, or any count of what only one side has is above 0. */
static bool shows_difference(json_t *found) {
    const char *key;
    json_t *value;
    bool differs = json_array_size(found);
    json_object_foreach(found, key, value) differs |=
        shows_difference(value) ||
        (json_integer_value(value) && (strncmp(key, "only_", 5) == 0 || strcmp(key, "moved") == 0));
    return differs;
}

static lm_status compare_members(const lm_diff_request *request, const lm_corpus *first,
                                 const lm_corpus *second, int member, json_t *report,
                                 lm_error *err) {
    static const char *const keys[] = {"format", "renderer",      "seed",
                                       "config", "recipe_inputs", NULL};
    const json_t *a = first->members[member].manifest, *b = second->members[member].manifest;
    json_auto_t *settings = json_array(), *fields = json_array(), *of_a = NULL, *of_b = NULL;
    if (json_object_set(report, "settings", settings) || json_object_set(report, "fields", fields))
        return LM_FAIL_MEMORY(err);
    LM_TRY(compare_keys(keys, a, b, settings, err));
    LM_TRY(describe_fields(first, member, &of_a, err));
    LM_TRY(describe_fields(second, member, &of_b, err));
    LM_TRY(compare("", of_a, of_b, fields, err));
    LM_TRY(compare_inputs(a, b, "sources", report, err));
    LM_TRY(compare_inputs(a, b, "subjects", report, err));
    LM_TRY(lm_diff_samples(request, first, second, member, report, err));
    return json_object_set_new(report, "same", json_boolean(!shows_difference(report)))
               ? LM_FAIL_MEMORY(err)
               : LM_OK;
}

static json_t *mixing_json(const lm_corpus *corpus) {
    json_auto_t *draws = json_array();
    for (int i = 0; i < corpus->member_count; i++)
        if (json_array_append_new(draws, json_integer(corpus->members[i].parts[LM_TRAIN].draws)))
            return NULL;
    return json_pack("{sO? sO}", "seed", json_object_get(corpus->mixture, "seed"), "draws", draws);
}

lm_status lm_diff(const lm_diff_request *request, json_t **report, lm_error *err) {
    LM_AUTO(lm_corpus) first = {0}, second = {0};
    LM_TRY(lm_corpus_open(request->first, &first, err));
    LM_TRY(lm_corpus_open(request->second, &second, err));
    if (!first.mixture && !second.mixture)
        return compare_members(request, &first, &second, 0, *report = json_object(), err);
    json_auto_t *a = mixing_json(&first), *b = mixing_json(&second);
    json_auto_t *settings = json_array(), *members = json_array();
    LM_TRY(a && b ? compare("mixture", a, b, settings, err) : LM_FAIL_MEMORY(err));
    bool same = !json_array_size(settings);
    for (int i = 0; i < first.member_count && i < second.member_count; i++) {
        json_t *one = json_object();
        if (json_array_append_new(members, one))
            return LM_FAIL_MEMORY(err);
        LM_TRY(compare_members(request, &first, &second, i, one, err));
        same &= json_is_true(json_object_get(one, "same"));
    }
    *report = json_pack("{sO sO sb}", "settings", settings, "members", members, "same", same);
    return *report ? LM_OK : LM_FAIL_MEMORY(err);
}

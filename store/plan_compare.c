/* Why a plan is not the one that a folder was started with, in the user's terms. */
#include <stdio.h>
#include <string.h>

#include "formats/json.h"
#include "store/plan.h"

const char *const lm_placing_keys[] = {"splits", "collections", NULL};

static char *text_of(const json_t *value) {
    return value ? json_dumps(value, LM_JSON_STYLE | JSON_ENCODE_ANY) : lm_format("unset");
}

/* Values are compared as text, because that is what is stored and hashed: it has rounded numbers,
 * and its keys have an order. */
static lm_status compare(const char *name, const json_t *stored, const json_t *wanted,
                         lm_error *err) {
    LM_AUTO_FREE char *was = text_of(stored);
    LM_AUTO_FREE char *is = text_of(wanted);
    if (!was || !is)
        return LM_FAIL_MEMORY(err);
    if (strcmp(was, is) == 0)
        return LM_OK;
    if (json_is_object(stored) && json_is_object(wanted)) {
        const char *key;
        const json_t *value;
        json_object_foreach((json_t *)wanted, key, value) {
            char inner[256];
            snprintf(inner, sizeof inner, "%s.%s", name, key);
            LM_TRY(compare(inner, json_object_get(stored, key), value, err));
        }
    }
    return LM_FAIL(err, LM_BAD_USAGE, "%s was %.300s, and is now %.300s", name, was, is);
}

static lm_status compare_member(const char *key, const char *name, const json_t *stored,
                                const json_t *wanted, lm_error *err) {
    const json_t *value = json_object_get(wanted, key);
    return value ? compare(name, json_object_get(stored, key), value, err) : LM_OK;
}

static const char *path_of(const json_t *input) {
    const char *path = json_string_value(json_object_get(input, "path"));
    return path ? path : "";
}

/* Both lists are in order of path, but for those that later rounds have added. */
static lm_status compare_inputs(const char *key, const char *kind, const json_t *stored,
                                const json_t *wanted, lm_error *err) {
    const json_t *before = json_object_get(stored, key), *now = json_object_get(wanted, key);
    for (size_t i = 0; now; i++) {
        const json_t *was = json_array_get(before, i), *is = json_array_get(now, i);
        if (!was && !is)
            break;
        int order = !was ? 1 : !is ? -1 : strcmp(path_of(was), path_of(is));
        if (order < 0)
            return LM_FAIL(err, LM_BAD_DATA, "the %s %s is now missing", kind, path_of(was));
        if (order > 0)
            return LM_FAIL(err, LM_BAD_DATA, "the %s %s is new", kind, path_of(is));
        if (!json_equal(json_object_get(was, "hash"), json_object_get(is, "hash")))
            return LM_FAIL(err, LM_BAD_DATA, "the %s %s has changed", kind, path_of(is));
        const json_t *companion = json_object_get(was, "companion");
        if (companion && !json_equal(companion, json_object_get(is, "companion")))
            return LM_FAIL(err, LM_BAD_DATA, "the file that goes with %s has changed", path_of(is));
    }
    return LM_OK;
}

/* What the rules of the splits said of inputs that are otherwise the same. */
static lm_status compare_labels(const char *key, const json_t *stored, const json_t *wanted,
                                lm_error *err) {
    static const char *const labels[] = {"groups", "tags", "collection", "split"};
    const json_t *before = json_object_get(stored, key), *now = json_object_get(wanted, key);
    for (size_t k = 0; k < LM_COUNT(labels); k++)
        for (size_t i = 0; i < json_array_size(now); i++) {
            json_t *was = json_object_get(json_array_get(before, i), labels[k]);
            json_t *is = json_object_get(json_array_get(now, i), labels[k]);
            if (was == is || json_equal(was, is))
                continue;
            char name[256];
            snprintf(name, sizeof name, "'%s' of %s", labels[k], path_of(json_array_get(now, i)));
            return compare(name, was, is, err);
        }
    return LM_OK;
}

static lm_status compare_settings(const json_t *stored, const json_t *wanted, lm_error *err) {
    LM_TRY(compare_member("format", "the format version", stored, wanted, err));
    LM_TRY(compare_member("renderer", "the renderer version", stored, wanted, err));
    LM_TRY(compare_member("seed", "the seed", stored, wanted, err));
    LM_TRY(compare_member("config", "config", stored, wanted, err));
    return compare_member("recipe_inputs", "the hash of the files that the config names", stored,
                          wanted, err);
}

lm_status lm_plan_compare_rounds(const lm_plan *plan, const json_t *stored, lm_error *err) {
    json_auto_t *wanted = json_deep_copy(plan->json);
    if (!wanted)
        return LM_FAIL_MEMORY(err);
    for (const char *const *key = lm_placing_keys; *key; key++) {
        json_t *was = json_object_get(json_object_get(stored, "config"), *key);
        if (was && json_object_set(json_object_get(wanted, "config"), *key, was))
            return LM_FAIL_MEMORY(err);
    }
    return compare_settings(stored, wanted, err);
}

lm_status lm_plan_compare(const lm_plan *plan, const json_t *stored, lm_error *err) {
    const json_t *wanted = plan->json;
    LM_TRY(compare_settings(stored, wanted, err));
    LM_TRY(compare_inputs("sources", "source", stored, wanted, err));
    LM_TRY(compare_inputs("subjects", "subject", stored, wanted, err));
    LM_TRY(compare_labels("sources", stored, wanted, err));
    LM_TRY(compare_labels("subjects", stored, wanted, err));
    LM_TRY(compare_member("samples", "the number of samples", stored, wanted, err));
    return compare_member("plan", "the plan's hash", stored, wanted, err);
}

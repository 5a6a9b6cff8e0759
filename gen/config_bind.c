/* Fills settings from the merged tree, and writes each value back in one canonical form. */
#include "gen/config_tree.h"

#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "formats/json.h"

static json_t *distribution_json(const lm_distribution *d) {
    if (d->kind == LM_FIXED)
        return json_real(d->values[0]);
    json_auto_t *values = lm_json_numbers(d->values, d->count);
    if (d->kind == LM_UNIFORM)
        return json_incref(values);
    LM_AUTO_FREE char *list = json_dumps(values, LM_JSON_STYLE);
    return list ? json_sprintf("%s(%.*s)", d->kind == LM_NORMAL ? "normal" : "choice",
                               (int)strlen(list) - 2, list + 1)
                : NULL;
}

static json_t *texts_json(const lm_texts *texts) {
    json_auto_t *array = json_array();
    for (int i = 0; i < texts->count; i++)
        if (json_array_append_new(array, json_string(texts->items[i])) != 0)
            return NULL;
    return json_incref(array);
}

/* The last component, so that a corpus tells nothing of the folders it was made in. */
static json_t *path_json(const char *path) {
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    const char *slash = memrchr(path, '/', end), *start = slash && end > 1 ? slash + 1 : path;
    return json_stringn(start, (size_t)(path + end - start));
}

static json_t *value_json(const lm_option *option, const void *value) {
    switch (option->type) {
    case LM_OPTION_FLAG:
        return json_boolean(*(const bool *)value);
    case LM_OPTION_INT:
        return json_integer(*(const int *)value);
    case LM_OPTION_LONG:
        return json_integer(*(const int64_t *)value);
    case LM_OPTION_REAL:
        return json_real(*(const double *)value);
    case LM_OPTION_PATH:
        return path_json(*(const char *const *)value);
    case LM_OPTION_CHOICE: {
        int length = 0;
        const char *choice = lm_option_choice(option, *(const int *)value, &length);
        return json_stringn(choice, (size_t)length);
    }
    case LM_OPTION_SIZE:
        return json_pack("[ii]", ((const lm_size *)value)->width, ((const lm_size *)value)->height);
    case LM_OPTION_REALS:
        return lm_json_numbers(value, option->count);
    case LM_OPTION_DISTRIBUTION:
        return distribution_json(value);
    case LM_OPTION_TEXTS:
        return texts_json(value);
    default:
        return json_string(*(const char *const *)value);
    }
}

/* A list of numbers goes to the option's parser as it would be typed on a command line. */
static lm_status parse_numbers(const lm_option *option, const lm_yaml_node *list, void *settings,
                               lm_error *err) {
    char text[LM_YAML_MAX_SCALAR] = "[";
    size_t used = 1;
    for (const lm_yaml_node *item = list->first; item && used < sizeof text; item = item->next)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", item->text,
                                 item->next ? ", " : "");
    if (used + 1 >= sizeof text)
        return LM_FAIL(err, LM_BAD_USAGE, "the list is far too long; shorten it");
    text[used] = ']';
    return lm_option_parse(option, text, settings, err);
}

static lm_status parse_node(const lm_option *option, const lm_yaml_node *node, void *settings,
                            lm_error *err) {
    if (node->kind == LM_YAML_MAP)
        return LM_FAIL(err, LM_BAD_USAGE, "expected %s, not keys", lm_option_form(option));
    if (node->kind == LM_YAML_SCALAR)
        return *node->text ? lm_option_parse(option, node->text, settings, err)
                           : LM_FAIL(err, LM_BAD_USAGE, "the value is empty; give one, or null");
    bool numbers = option->type == LM_OPTION_SIZE || option->type == LM_OPTION_REALS ||
                   option->type == LM_OPTION_DISTRIBUTION;
    if (!numbers && option->type != LM_OPTION_TEXTS)
        return LM_FAIL(err, LM_BAD_USAGE, "expected %s, not a list", lm_option_form(option));
    for (const lm_yaml_node *item = node->first; item; item = item->next) {
        if (item->kind != LM_YAML_SCALAR)
            return LM_FAIL(err, LM_BAD_USAGE, "expected %s, but an item is null, a list or a map",
                           lm_option_form(option));
        if (!numbers)
            LM_TRY(lm_option_parse(option, item->text, settings, err));
    }
    return numbers ? parse_numbers(option, node, settings, err) : LM_OK;
}

static lm_status bind_group(const lm_option *table, lm_yaml_node *map, void *settings,
                            json_t *resolved, const char *above, lm_error *err);

/* Binds a group, or one named entry, to a new object under `key`. */
static lm_status bind_child(const lm_option *table, lm_yaml_node *map, void *settings,
                            json_t *resolved, const char *above, const char *key, lm_error *err) {
    json_t *object = json_object();
    if (json_object_set_new(resolved, key, object) != 0)
        return LM_FAIL_MEMORY(err);
    return bind_group(table, map, settings, object, lm_key_path_join(above, key).text, err);
}

static lm_status bind_named(const lm_option *option, const lm_yaml_node *map, char *entries,
                            json_t *resolved, const char *path, lm_error *err) {
    json_t *object = json_object();
    if (json_object_set_new(resolved, option->name, object) != 0)
        return LM_FAIL_MEMORY(err);
    int count = 0;
    for (lm_yaml_node *entry = map ? map->first : NULL; entry; entry = entry->next) {
        if (count == option->count)
            return LM_FAIL_AT(entry, err, "%s: '%s' is one too many; give at most %d", path,
                              entry->key, option->count);
        void *settings = entries + count++ * option->stride;
        *(const char **)settings = entry->key;
        LM_TRY(bind_child(option->children, entry, settings, object, path, entry->key, err));
    }
    return LM_OK;
}

static lm_status bind_value(const lm_option *option, const lm_yaml_node *node, void *settings,
                            json_t *resolved, const char *path, lm_error *err) {
    if (node && parse_node(option, node, settings, err) != LM_OK)
        return LM_FAIL_AT(node, err, "%s: %s", path, err->message);
    if (!node && option->fallback)
        LM_TRY(lm_option_parse(option, option->fallback, settings, err));
    /* For these two, zero is a value like any other. */
    bool known = node || option->fallback || option->type == LM_OPTION_FLAG ||
                 option->type == LM_OPTION_TEXTS;
    json_t *value = known && !option->unrecorded
                        ? value_json(option, lm_option_value(option, settings))
                        : json_null();
    return json_object_set_new(resolved, option->name, value) ? LM_FAIL_MEMORY(err) : LM_OK;
}

/* `map` is NULL where the config leaves the whole group out. */
static lm_status bind_group(const lm_option *table, lm_yaml_node *map, void *settings,
                            json_t *resolved, const char *above, lm_error *err) {
    for (const lm_option *option = table; option->name; option++) {
        lm_yaml_node *node = map ? *lm_yaml_link(map, option->name) : NULL;
        lm_key_path path = lm_key_path_join(above, option->name);
        void *value = lm_option_value(option, settings);
        if (option->type == LM_OPTION_GROUP)
            LM_TRY(bind_child(option->children, node, value, resolved, above, option->name, err));
        else if (option->type == LM_OPTION_NAMED)
            LM_TRY(bind_named(option, node, value, resolved, path.text, err));
        else
            LM_TRY(bind_value(option, node, settings, resolved, path.text, err));
    }
    return LM_OK;
}

lm_status lm_config_bind(const lm_option *table, lm_yaml_node *tree, void *settings,
                         json_t *resolved, lm_error *err) {
    return bind_group(table, tree, settings, resolved, "", err);
}

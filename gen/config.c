/* Gathers a config's layers, chooses its recipe, and has them merged and bound. */
#include "gen/config.h"

#include <string.h>

#include "core/text.h"
#include "gen/config_file.h"
#include "gen/config_tree.h"

#define DEFAULT_RECIPE "lighting"

enum { MAX_BASES = 8 };

/* These decide what else there is to read, so they are taken first and fill no struct. */
static const lm_option leading_keys[] = {
    {"recipe", LM_OPTION_TEXT, .fallback = DEFAULT_RECIPE, .help = "what kind of sample to make"},
    {"base", LM_OPTION_TEXT, .help = "a config to start from: a built-in name, or a path"},
    {0},
};

static const lm_option shared_keys[] = {
    {LM_OPTION("fields", TEXTS, lm_config, fields, NULL,
               "store these in place of the default fields; `*` matches any text")},
    {LM_OPTION("extra_fields", TEXTS, lm_config, extra_fields, NULL, "store these as well")},
    {LM_OPTION("compression", CHOICE, lm_config, compression, "zstd", "of the shards"),
     .choices = LM_COMPRESSIONS},
    {LM_OPTION("shard_samples", INT, lm_config, shard_samples, "256", "most samples in a shard"),
     .min = 1, .max = 1000000},
    {LM_OPTION("augment_all", FLAG, lm_config, augment_all, "false", "augment val and test too")},
    {LM_OPTION("allow_ldr", FLAG, lm_config, allow_ldr, "false",
               "accept panoramas of low dynamic range")},
    {LM_OPTION("splits", GROUP, lm_config, splits, NULL, "how scenes are divided"),
     .children = lm_split_options},
    {LM_OPTION("collections", NAMED, lm_config, collections, NULL,
               "what the inputs are, and whose"),
     .children = lm_collection_options, .count = LM_MAX_COLLECTIONS,
     .stride = sizeof(lm_collection)},
    {0},
};

/* Earliest first. */
typedef struct {
    lm_config_layer *items;
    int count;
} layers;

/* The value of a leading key in a layer that is not checked yet, or NULL. */
static const lm_yaml_node *leading_value(const lm_yaml_node *map, const char *key) {
    const lm_yaml_node *node = map->kind == LM_YAML_MAP ? map->first : NULL;
    while (node && lm_text_distance(node->key, key) != 0)
        node = node->next;
    return node;
}

/* Adds the layers of the config's bases, then its own. */
static lm_status add_file(lm_yaml *document, const lm_config_file *file, bool on_disk, int depth,
                          layers *all, lm_error *err) {
    lm_yaml_node *map;
    LM_TRY(lm_yaml_parse(document, file->bytes.data, file->bytes.size, file->name, &map, err));
    const lm_yaml_node *base = leading_value(map, "base");
    if (base && !(base->text && *base->text))
        return LM_FAIL_AT(base, err, "base: expected one config's name or path");
    if (base && base->kind == LM_YAML_SCALAR) {
        if (depth == MAX_BASES)
            return LM_FAIL_AT(base, err,
                              "base: more than %d bases in a row; check that they form no loop",
                              MAX_BASES);
        LM_AUTO(lm_config_file) below = {0};
        if (lm_config_file_read(base->text, on_disk || file->builtin ? file : NULL, &below, err))
            return LM_FAIL_AT(base, err, "base: %s", err->message);
        LM_TRY(add_file(document, &below, !below.builtin, depth + 1, all, err));
    }
    all->items[all->count++] = (lm_config_layer){map, on_disk ? map->source : NULL};
    return LM_OK;
}

static lm_status add_override(lm_yaml *document, const char *override, layers *all, lm_error *err) {
    LM_AUTO_FREE char *source = lm_format("--set %.200s", override);
    if (!source)
        return LM_FAIL_MEMORY(err);
    lm_yaml_node *map;
    LM_TRY(lm_yaml_parse_assignment(document, override, source, &map, err));
    if (leading_value(map, "base"))
        return LM_FAIL_AT(map, err, "only a file can have a base; give that config as CONFIG");
    all->items[all->count++] = (lm_config_layer){map, NULL};
    return LM_OK;
}

lm_status lm_config_find_recipe(const char *name, const lm_recipe **recipe, lm_error *err) {
    lm_error_set(err, "there is no recipe '%s'; choose from", name);
    for (const lm_recipe *const *known = lm_recipes; *known; known++) {
        *recipe = *known;
        if (lm_text_distance((*known)->name, name) == 0)
            return LM_OK;
        lm_error_append(err, " %s%s", (*known)->name, known[1] ? "," : "");
    }
    return LM_BAD_USAGE;
}

static lm_status choose_recipe(const layers *all, const lm_recipe **recipe, lm_error *err) {
    const lm_yaml_node *node = NULL;
    for (int i = all->count - 1; i >= 0 && !node; i--)
        node = leading_value(all->items[i].map, "recipe");
    if (!node || node->kind == LM_YAML_NULL)
        return lm_config_find_recipe(DEFAULT_RECIPE, recipe, err);
    if (!node->text)
        return LM_FAIL_AT(node, err, "recipe: expected one recipe's name");
    if (lm_config_find_recipe(node->text, recipe, err))
        return LM_FAIL_AT(node, err, "recipe: %s", err->message);
    return LM_OK;
}

lm_option *lm_config_keys(const lm_recipe *recipe) {
    const lm_option *tables[] = {leading_keys, recipe->options, shared_keys};
    size_t count = 0;
    for (size_t i = 0; i < LM_COUNT(tables); i++)
        for (const lm_option *option = tables[i]; option->name; option++)
            count++;
    lm_option *keys = lm_alloc_zeroed(count + 1, sizeof *keys), *next = keys;
    for (size_t i = 0; keys && i < LM_COUNT(tables); i++)
        for (const lm_option *option = tables[i]; option->name; option++)
            *next++ = *option;
    return keys;
}

static lm_status resolve(const lm_config_file *file, bool on_disk, const char *const *overrides,
                         int override_count, lm_config *config, lm_error *err) {
    lm_yaml *document = &config->document;
    layers all = {lm_yaml_alloc(document, (MAX_BASES + 1 + override_count) * sizeof *all.items), 0};
    config->tree = lm_yaml_alloc(document, sizeof *config->tree);
    if (!all.items || !config->tree)
        return LM_FAIL_MEMORY(err);
    LM_TRY(add_file(document, file, on_disk, 0, &all, err));
    config->tree->source = all.items[all.count - 1].map->source;
    for (int i = 0; i < override_count; i++)
        LM_TRY(add_override(document, overrides[i], &all, err));

    LM_TRY(choose_recipe(&all, &config->recipe, err));
    config->keys = lm_config_keys(config->recipe);
    config->settings = lm_alloc_zeroed(1, config->recipe->settings_size);
    config->resolved = json_pack("{ss}", "recipe", config->recipe->name);
    if (!config->keys || !config->settings || !config->resolved)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < all.count; i++)
        LM_TRY(lm_config_merge(document, config->keys, all.items[i], config->tree, err));
    LM_TRY(lm_config_bind(config->recipe->options, config->tree, config->settings, config->resolved,
                          err));
    return lm_config_bind(shared_keys, config->tree, config, config->resolved, err);
}

lm_status lm_config_load(const char *name, const char *const *overrides, int override_count,
                         lm_config *config, lm_error *err) {
    *config = (lm_config){0};
    LM_AUTO(lm_config_file) file = {0};
    LM_TRY(lm_config_file_read(name, NULL, &file, err));
    lm_status status = resolve(&file, !file.builtin, overrides, override_count, config, err);
    if (status)
        lm_config_free(config);
    return status;
}

lm_status lm_config_parse(const char *text, const char *name, const char *const *overrides,
                          int override_count, lm_config *config, lm_error *err) {
    *config = (lm_config){0};
    lm_config_file file = {(char *)name, .bytes = {(uint8_t *)text, strlen(text)}};
    lm_status status = resolve(&file, false, overrides, override_count, config, err);
    if (status)
        lm_config_free(config);
    return status;
}

void lm_config_free(lm_config *config) {
    free(config->settings);
    free(config->keys);
    json_decref(config->resolved);
    lm_yaml_free(&config->document);
    *config = (lm_config){0};
}

void lm_config_locate(const lm_config *config, lm_error *err) {
    size_t length = strcspn(err->message, ": ");
    lm_error path = *err;
    path.message[length] = '\0';
    char *rest = path.message, *key = strsep(&rest, ".");
    if (strncmp(err->message + length, ": ", 2) != 0 || !lm_options_find(config->keys, key))
        return;
    /* A key that was left to its default is placed at the nearest heading above it. */
    lm_yaml_node *node = config->tree;
    for (; key && node->kind != LM_YAML_LIST && *lm_yaml_link(node, key); key = strsep(&rest, "."))
        node = *lm_yaml_link(node, key);
    lm_yaml_error(node, err, "%s", err->message);
}

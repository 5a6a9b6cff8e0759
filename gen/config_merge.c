/* Merges one layer into the tree: maps merge, all else replaces, and null removes. */
#include "gen/config_tree.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "gen/config_file.h"

typedef struct {
    lm_yaml *document;
    const lm_option *keys;
    const char *file;
    lm_error *err;
} merger;

typedef struct {
    lm_key_path path;
    int edits;
} suggestion;

lm_key_path lm_key_path_join(const char *above, const char *key) {
    lm_key_path path;
    snprintf(path.text, sizeof path.text, "%.180s%s%.64s", above, *above ? "." : "", key);
    return path;
}

static void search_all_levels(const lm_option *table, const char *above, const char *key,
                              suggestion *best) {
    for (const lm_option *option = table; option->name; option++) {
        suggestion here = {lm_key_path_join(above, option->name),
                           lm_text_distance(option->name, key)};
        if (here.edits < best->edits)
            *best = here;
        if (option->type == LM_OPTION_NAMED)
            here.path = lm_key_path_join(here.path.text, "NAME");
        if (option->children)
            search_all_levels(option->children, here.path.text, key, best);
    }
}

static lm_status refuse_key(const merger *m, const lm_option *table, const lm_yaml_node *node,
                            const char *path) {
    const char *key = node->key, *dot = strrchr(key, '.');
    const char *nearest = lm_options_nearest(table, key);
    lm_yaml_error(node, m->err, "%s: there is no such key; ", path);
    suggestion best = {.edits = INT_MAX};
    search_all_levels(m->keys, "", dot ? dot + 1 : key, &best);
    if (strchr(key, ':'))
        lm_error_append(m->err, "put a space after the colon");
    else if (*key && !key[strspn(key, "0123456789")])
        lm_error_append(m->err, "write a decimal point, not a comma, and a list in [brackets]");
    else if (best.edits <= 2 && best.edits < lm_text_distance(nearest, key))
        lm_error_append(m->err, "the nearest is '%s', at another level", best.path.text);
    else
        lm_error_append(m->err, "the nearest is '%s'", nearest);
    return LM_BAD_USAGE;
}

static lm_status remove_value(const merger *m, lm_yaml_node **link, const lm_yaml_node *null,
                              const char *path) {
    /* A heading whose keys are all commented out looks the same, and means the opposite. */
    if (*link && !*null->text)
        return LM_FAIL_AT(null, m->err,
                          "%s: nothing follows; give a value, or null to drop the one from %s",
                          path, (*link)->source);
    if (*link)
        *link = (*link)->next;
    return LM_OK;
}

/* Makes `*link` a map if it is not one yet, and places it where `node` stands. */
static lm_status open_map(const merger *m, lm_yaml_node **link, const char *key,
                          const lm_yaml_node *node) {
    if (!*link && !(*link = lm_yaml_alloc(m->document, sizeof **link)))
        return LM_FAIL_MEMORY(m->err);
    (*link)->kind = LM_YAML_MAP;
    (*link)->key = key;
    (*link)->source = node->source;
    (*link)->line = node->line;
    return LM_OK;
}

static lm_status merge_group(const merger *m, const lm_option *table, lm_yaml_node *layer,
                             lm_yaml_node *tree, const char *above);

static lm_status refuse_entry(const merger *m, const lm_yaml_node *tree, const lm_yaml_node *entry,
                              const char *path) {
    const lm_yaml_node *nearest = tree->first;
    for (const lm_yaml_node *known = tree->first; known; known = known->next)
        if (lm_text_distance(known->key, entry->key) < lm_text_distance(nearest->key, entry->key))
            nearest = known;
    lm_yaml_error(entry, m->err, "%s: there is no such entry; ", path);
    if (nearest)
        lm_error_append(m->err, "the nearest is '%s'; ", nearest->key);
    lm_error_append(m->err, "to add one, give it a whole map, as {key: value}");
    return LM_BAD_USAGE;
}

static lm_status check_new_name(const merger *m, const lm_yaml_node *tree,
                                const lm_yaml_node *entry, const char *path) {
    size_t length = strlen(entry->key);
    if (!length || length > LM_MAX_ENTRY_NAME ||
        entry->key[strspn(entry->key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                      "0123456789_-")])
        return LM_FAIL_AT(entry, m->err,
                          "%s: not a usable name; use 1 to %d letters, digits, '_' and '-'", path,
                          LM_MAX_ENTRY_NAME);
    for (const lm_yaml_node *known = tree->first; known; known = known->next)
        if (lm_case_order(known->key, entry->key) == 0)
            return LM_FAIL_AT(entry, m->err,
                              "%s: there is a '%s' already; names must differ by more than case",
                              path, known->key);
    return LM_OK;
}

/* An item of a list gives its name in a `name` key, which becomes the item's own key. */
static lm_status take_name(const merger *m, lm_yaml_node *item, const char *path) {
    lm_yaml_node **link = item->kind == LM_YAML_MAP ? lm_yaml_link(item, "name") : NULL;
    if (!link || !*link || (*link)->kind != LM_YAML_SCALAR)
        return LM_FAIL_AT(item, m->err, "%s: this item has no name; write it as {name: NAME, ...}",
                          path);
    item->key = (*link)->text;
    *link = (*link)->next;
    return LM_OK;
}

static lm_status merge_named(const merger *m, const lm_option *option, lm_yaml_node *layer,
                             lm_yaml_node *tree, const char *above) {
    if (layer->kind == LM_YAML_SCALAR)
        return LM_FAIL_AT(layer, m->err, "%s: expected named entries, as {NAME: {%s: ...}}", above,
                          option->children->name);
    bool list = layer->kind == LM_YAML_LIST;
    if (list)
        tree->first = NULL;
    for (lm_yaml_node *entry = layer->first; entry; entry = entry->next) {
        if (list)
            LM_TRY(take_name(m, entry, above));
        lm_key_path path = lm_key_path_join(above, entry->key);
        lm_yaml_node **link = lm_yaml_link(tree, entry->key);
        if (!*link && (entry->implied || entry->kind == LM_YAML_NULL))
            return refuse_entry(m, tree, entry, path.text);
        if (!*link || list)
            LM_TRY(check_new_name(m, tree, entry, path.text));
        if (entry->kind == LM_YAML_NULL) {
            LM_TRY(remove_value(m, link, entry, path.text));
        } else {
            LM_TRY(open_map(m, link, entry->key, entry));
            LM_TRY(merge_group(m, option->children, entry, *link, path.text));
        }
    }
    return LM_OK;
}

static lm_status merge_value(const merger *m, const lm_option *option, lm_yaml_node *node,
                             lm_yaml_node **link, const char *path) {
    if (node->kind == LM_YAML_NULL)
        return remove_value(m, link, node, path);
    if (option->children) {
        LM_TRY(open_map(m, link, option->name, node));
        return option->type == LM_OPTION_NAMED
                   ? merge_named(m, option, node, *link, path)
                   : merge_group(m, option->children, node, *link, path);
    }
    if (option->type == LM_OPTION_PATH && node->kind == LM_YAML_SCALAR && *node->text) {
        LM_AUTO_FREE char *joined = lm_config_path(node->text, m->file);
        if (!joined || !(node->text = lm_yaml_format(m->document, "%s", joined)))
            return LM_FAIL_MEMORY(m->err);
    }
    node->key = option->name;
    node->next = *link ? (*link)->next : NULL;
    *link = node;
    return LM_OK;
}

static lm_status merge_group(const merger *m, const lm_option *table, lm_yaml_node *layer,
                             lm_yaml_node *tree, const char *above) {
    if (layer->kind != LM_YAML_MAP)
        return LM_FAIL_AT(layer, m->err, "%s%sexpected keys with values, as '%s: ...'", above,
                          *above ? ": " : "", table->name);
    for (lm_yaml_node *node = layer->first, *next; node; node = next) {
        next = node->next;
        lm_key_path path = lm_key_path_join(above, node->key);
        const lm_option *option = lm_options_find(table, node->key);
        if (!option)
            return refuse_key(m, table, node, path.text);
        for (const lm_yaml_node *later = next; later; later = later->next)
            if (lm_text_distance(later->key, node->key) == 0)
                return LM_FAIL_AT(later, m->err, "%s: given twice, here as '%s'; keep one",
                                  path.text, later->key);
        LM_TRY(merge_value(m, option, node, lm_yaml_link(tree, option->name), path.text));
    }
    return LM_OK;
}

lm_status lm_config_merge(lm_yaml *document, const lm_option *keys, lm_config_layer layer,
                          lm_yaml_node *tree, lm_error *err) {
    return merge_group(&(merger){document, keys, layer.file, err}, keys, layer.map, tree, "");
}

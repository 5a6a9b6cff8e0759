/* The memory of YAML trees, and finding and naming places in them. */
#include "formats/yaml.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/letters.h"

struct lm_yaml_block {
    struct lm_yaml_block *next;
    max_align_t data[];
};

void lm_yaml_free(lm_yaml *yaml) {
    while (yaml->blocks) {
        struct lm_yaml_block *block = yaml->blocks;
        yaml->blocks = block->next;
        free(block);
    }
}

void *lm_yaml_alloc(lm_yaml *yaml, size_t size) {
    struct lm_yaml_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->next = yaml->blocks;
    yaml->blocks = block;
    return block->data;
}

char *lm_yaml_format(lm_yaml *yaml, const char *format, ...) {
    LM_C_LOCALE;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    char *kept = lm_yaml_alloc(yaml, (size_t)length + 1);
    if (kept)
        memcpy(kept, text, (size_t)length + 1);
    free(text);
    return kept;
}

lm_yaml_node **lm_yaml_link(lm_yaml_node *map, const char *key) {
    lm_yaml_node **link = &map->first;
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

void lm_yaml_error(const lm_yaml_node *node, lm_error *err, const char *format, ...) {
    LM_C_LOCALE;
    lm_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    if (node->line)
        lm_error_set(err, "%s:%d: %s", node->source, node->line, cause.message);
    else
        lm_error_set(err, "%s: %s", node->source, cause.message);
}

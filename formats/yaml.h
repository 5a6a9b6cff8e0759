/* YAML, through libyaml, as a tree that knows where each value stood. Scalars stay text. Aliases
 * and merge keys are expanded, and what they expand to counts against the limits. */
#ifndef LM_FORMATS_YAML_H
#define LM_FORMATS_YAML_H

#include <stdbool.h>
#include <stddef.h>

#include "core/error.h"

enum {
    LM_YAML_MAX_BYTES = 1 << 20,
    LM_YAML_MAX_VALUES = 10000,
    LM_YAML_MAX_DEPTH = 32,
    LM_YAML_MAX_SCALAR = 4096, /* bytes */
};

typedef enum { LM_YAML_NULL, LM_YAML_SCALAR, LM_YAML_LIST, LM_YAML_MAP } lm_yaml_kind;

typedef struct lm_yaml_node {
    lm_yaml_kind kind;
    const char *key;  /* in the map that holds it */
    const char *text; /* of a scalar, or of a null: "null", "~", or "" where nothing was written */
    const char *source;
    int line;     /* of its key, if it has one; from 1, or 0 in an assignment */
    bool implied; /* a map that an assignment's path only passes through */
    struct lm_yaml_node *first, *next;
} lm_yaml_node;

/* Owns the nodes and texts of any number of trees. Start it zeroed. */
typedef struct lm_yaml {
    struct lm_yaml_block *blocks;
} lm_yaml;

void lm_yaml_free(lm_yaml *yaml);
/* Zeroed memory that lasts as long as the trees, or NULL. */
void *lm_yaml_alloc(lm_yaml *yaml, size_t size);
/* A formatted text that does so, or NULL. */
char *lm_yaml_format(lm_yaml *yaml, const char *format, ...) LM_PRINTF(2);

/* One document in UTF-8, or UTF-16 with a byte-order mark. `source` names it in errors, which are
 * LM_BAD_USAGE. Beyond YAML, `{key: f(1, 2)}` is read as meant, not split at the comma. */
lm_status lm_yaml_parse(lm_yaml *yaml, const void *bytes, size_t size, const char *source,
                        lm_yaml_node **root, lm_error *err) LM_CHECKED;
/* "a.b=VALUE" as the map {a: {b: VALUE}}. */
lm_status lm_yaml_parse_assignment(lm_yaml *yaml, const char *assignment, const char *source,
                                   lm_yaml_node **root, lm_error *err) LM_CHECKED;

/* The link that leads to the map's value for `key`, or else the NULL link that ends the map. */
lm_yaml_node **lm_yaml_link(lm_yaml_node *map, const char *key);
/* Describes a fault at the node's source and line. */
void lm_yaml_error(const lm_yaml_node *node, lm_error *err, const char *format, ...) LM_PRINTF(3);
#define LM_FAIL_AT(node, err, ...) (lm_yaml_error(node, err, __VA_ARGS__), LM_BAD_USAGE)

#endif

/* The two steps from YAML to settings. Each file and override is a layer, merged in turn into one
 * tree whose keys are spelt as in the option tables; that tree is then bound to the structs. */
#ifndef LM_GEN_CONFIG_TREE_H
#define LM_GEN_CONFIG_TREE_H

#include <jansson.h>

#include "core/options.h"
#include "formats/yaml.h"

enum { LM_MAX_ENTRY_NAME = 32 };

typedef struct {
    lm_yaml_node *map;
    const char *file; /* that its paths are relative to; NULL for the working folder */
} lm_config_layer;

/* Checks the layer's keys against `keys`, and moves its values into `tree`. */
lm_status lm_config_merge(lm_yaml *document, const lm_option *keys, lm_config_layer layer,
                          lm_yaml_node *tree, lm_error *err) LM_CHECKED;
/* Fills zeroed `settings` from the tree and the defaults, and adds every key to `resolved`. */
lm_status lm_config_bind(const lm_option *table, lm_yaml_node *tree, void *settings,
                         json_t *resolved, lm_error *err) LM_CHECKED;

/* The keys that lead to a value, as "cameras.back.fov". */
typedef struct {
    char text[256];
} lm_key_path;

lm_key_path lm_key_path_join(const char *above, const char *key);

#endif

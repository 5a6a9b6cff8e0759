/* A config: YAML that names a recipe and sets its options, with the keys that all recipes share. */
#ifndef LM_GEN_CONFIG_H
#define LM_GEN_CONFIG_H

#include "formats/yaml.h"
#include "gen/recipe.h"
#include "splits/catalogue.h"
#include "store/shard.h"

/* Owns everything that it points to, apart from the recipe. */
typedef struct {
    const lm_recipe *recipe;
    void *settings; /* the recipe's */

    lm_texts fields, extra_fields;
    lm_compression compression;
    int shard_samples;
    bool augment_all; /* val and test too */
    bool allow_ldr;
    lm_split_settings splits;
    lm_collection collections[LM_MAX_COLLECTIONS];

    /* Every key with its value, null where it has none: itself a config that gives the same
     * settings, except that a path keeps only its last component. The order of named entries is
     * part of it, so compare its text, not with json_equal, and never sort its keys. */
    json_t *resolved;

    lm_yaml document;
    lm_yaml_node *tree; /* what the files and overrides come to */
    lm_option *keys;
} lm_config;

/* `name` is a path, or the name of a built-in config. Each of `overrides` is "key.key=value".
 * On failure `config` is left zeroed. */
lm_status lm_config_load(const char *name, const char *const *overrides, int override_count,
                         lm_config *config, lm_error *err) LM_CHECKED;
/* The same from YAML or JSON text; `name` is for errors. */
lm_status lm_config_parse(const char *text, const char *name, const char *const *overrides,
                          int override_count, lm_config *config, lm_error *err) LM_CHECKED;
void lm_config_free(lm_config *config);

/* If the message starts with "key.key: ", puts the file and line of that key before it. */
void lm_config_locate(const lm_config *config, lm_error *err);

lm_status lm_config_find_recipe(const char *name, const lm_recipe **recipe,
                                lm_error *err) LM_CHECKED;
/* Every key that a config of this recipe may have, as one table to free(); or NULL. Its offsets are
 * into more than one struct. */
lm_option *lm_config_keys(const lm_recipe *recipe);

#endif

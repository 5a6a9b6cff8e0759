/* A config: YAML that names a recipe and sets its options, with the keys that all recipes share. */
#ifndef LM_GEN_CONFIG_H
#define LM_GEN_CONFIG_H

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

    json_t *resolved; /* every key with its value: itself a config that gives the same settings */
    struct lm_yaml *document;
} lm_config;

/* `name` is a path, or the name of a built-in config. Each of `overrides` is "key.key=value". */
lm_status lm_config_load(const char *name, const char *const *overrides, int override_count,
                         lm_config *config, lm_error *err) LM_CHECKED;
/* The same from YAML or JSON text; `name` is for errors. */
lm_status lm_config_parse(const char *text, const char *name, const char *const *overrides,
                          int override_count, lm_config *config, lm_error *err) LM_CHECKED;
void lm_config_free(lm_config *config);

#endif

#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "gen/config.h"
#include "gen/config_file.h"
#include "gen/config_tree.h"
#include "gen/renderer.h"

typedef struct {
    const char *config, *keys;
    lm_texts set;
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("config", TEXT, arguments, config, NULL, "a YAML file, or a built-in config's name"),
     .value_name = "CONFIG", .positional = true},
    LM_SET_OPTION(arguments),
    {LM_OPTION("keys", TEXT, arguments, keys, NULL, "list a recipe's keys, as a Markdown table"),
     .value_name = "RECIPE"},
    LM_JSON_OPTION(arguments),
    {0},
};

/* The first line of the comment that opens a config. */
static const char *summary(const lm_builtin_config *config, int *length) {
    const char *line = config->text + strspn(config->text, "# ");
    *length = config->text[0] == '#' ? (int)strcspn(line, "\r\n") : 0;
    return line;
}

static lm_status list_as_json(lm_error *err) {
    json_auto_t *configs = json_array();
    json_auto_t *recipes = json_array();
    int failed = 0, length;
    for (const lm_builtin_config *config = lm_builtin_configs; config->name; config++) {
        const char *line = summary(config, &length);
        failed |= json_array_append_new(
            configs, json_pack("{ss ss#}", "name", config->name, "summary", line, length));
    }
    for (const lm_recipe *const *recipe = lm_recipes; *recipe; recipe++)
        failed |= json_array_append_new(
            recipes, json_pack("{ss ss}", "name", (*recipe)->name, "summary", (*recipe)->summary));
    return lm_print_json(
        failed ? NULL : json_pack("{sO sO}", "configs", configs, "recipes", recipes), err);
}

static lm_status list(void) {
    for (const lm_builtin_config *config = lm_builtin_configs; config->name; config++) {
        int length;
        const char *line = summary(config, &length);
        printf("%-14s %.*s\n", config->name, length, line);
    }
    return LM_OK;
}

static void print_cell_text(const char *text) {
    for (; *text; text++)
        printf("%s%c", *text == '|' ? "\\" : "", *text);
}

static void print_keys(const lm_option *table, const char *above) {
    for (const lm_option *option = table; option->name; option++) {
        lm_key_path path = lm_key_path_join(above, option->name);
        printf("| `%s` | ", path.text);
        print_cell_text(option->type == LM_OPTION_DISTRIBUTION ? "a distribution"
                                                               : lm_option_form(option));
        if (option->count)
            printf(option->children ? " (at most %d)" : " (%d)", option->count);
        if (option->min != 0 || option->max != 0)
            printf(", %.15g to %.15g", option->min, option->max);
        if (option->fallback)
            printf(" | `%s` | ", option->fallback);
        else
            fputs(" | | ", stdout);
        print_cell_text(option->help);
        puts(" |");
        if (option->type == LM_OPTION_NAMED)
            path = lm_key_path_join(path.text, "NAME");
        if (option->children)
            print_keys(option->children, path.text);
    }
}

static lm_status describe_recipe(const char *name, lm_error *err) {
    const lm_recipe *recipe;
    LM_TRY(lm_config_find_recipe(name, &recipe, err));
    LM_AUTO_FREE lm_option *keys = lm_config_keys(recipe);
    if (!keys)
        return LM_FAIL_MEMORY(err);
    puts("| Key | Value | Default | Meaning |\n|---|---|---|---|");
    print_keys(keys, "");
    return LM_OK;
}

static lm_status print_text(const char *name, lm_error *err) {
    LM_AUTO(lm_config_file) file = {0};
    LM_TRY(lm_config_file_read(name, NULL, &file, err));
    fwrite(file.bytes.data, 1, file.bytes.size, stdout);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (args->keys && (args->config || args->set.count || args->json))
        return LM_FAIL(err, LM_BAD_USAGE, "--keys describes a recipe; give nothing else with it");
    if (args->keys)
        return describe_recipe(args->keys, err);
    if (!args->config && args->set.count)
        return LM_FAIL(err, LM_BAD_USAGE, "--set changes a config; name one");
    if (!args->config)
        return args->json ? list_as_json(err) : list();

    LM_AUTO(lm_config) config = {0};
    LM_TRY(lm_config_load(args->config, args->set.items, args->set.count, &config, err));
    /* The recipe refuses what no single key shows to be wrong, and knows the fields' names. */
    LM_AUTO(lm_renderer) renderer = {0};
    LM_TRY(lm_renderer_open(&config, &renderer, err));
    if (args->json || args->set.count)
        return lm_print_json(json_incref(config.resolved), err);
    return print_text(args->config, err);
}

LM_COMMAND(.name = "config", .summary = "List the built-in configs, or check and print one.",
           .details = "A config is printed as it was written, to start your own from. With --json "
                      "or --set\nit is printed resolved: every key with its value.",
           .example = "lightmill config dual-camera > my-rig.yaml", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

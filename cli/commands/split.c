#include <stdio.h>

#include "cli/command.h"
#include "gen/config.h"

/* What the phone configs work at, so that a `gen` that follows decodes nothing. */
enum { CACHED_WIDTH = 2048 };

typedef struct {
    lm_texts paths, set;
    const char *config, *cache;
    double cache_gigabytes;
    int threads;
    bool skip_bad, json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("paths", TEXTS, arguments, paths, NULL, "folders, image files, or lists of them"),
     .value_name = "PATH", .positional = true, .required = true},
    {LM_OPTION("config", TEXT, arguments, config, NULL,
               "follow its splits, collections and allow_ldr"),
     .value_name = "CONFIG"},
    LM_SET_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    LM_CATALOGUE_OPTIONS(arguments),
    LM_JSON_OPTION(arguments),
    {0},
};

/* The request borrows from the config. */
static lm_status read_settings(const arguments *args, lm_config *config,
                               lm_catalogue_request *request, lm_error *err) {
    const lm_texts *set = &args->set;
    LM_TRY(args->config ? lm_config_load(args->config, set->items, set->count, config, err)
                        : lm_config_parse("{}", "--set", set->items, set->count, config, err));
    request->splits = config->splits;
    request->collections = config->collections;
    request->panorama.allow_ldr = config->allow_ldr;
    return LM_OK;
}

static json_t *catalogue_json(const lm_catalogue *catalogue) {
    json_auto_t *sources = json_array();
    json_auto_t *skipped = json_array();
    int failed = 0;
    for (int i = 0; i < catalogue->count; i++)
        failed |= json_array_append_new(sources, lm_source_json(&catalogue->sources[i]));
    for (int i = 0; i < catalogue->skipped_count; i++)
        failed |= json_array_append_new(skipped, lm_skipped_json(&catalogue->skipped[i]));
    return failed ? NULL : json_pack("{sO sO}", "sources", sources, "skipped", skipped);
}

static void print_table(const lm_catalogue *catalogue) {
    puts("split  scene  hash              path");
    for (const lm_source *s = catalogue->sources; s < catalogue->sources + catalogue->count; s++)
        printf("%-5s %6d  %.16s  %s\n", lm_split_name(s->split), s->scene,
               lm_hash_format(s->hash).text, s->path);
}

static void note_counts(const lm_catalogue *catalogue) {
    int counts[LM_SPLITS] = {0};
    for (int i = 0; i < catalogue->count; i++)
        counts[catalogue->sources[i].split]++;
    const lm_catalogue_request *request = &catalogue->request;
    if (counts[LM_TRAIN] == catalogue->count && request->splits.val + request->splits.test > 0)
        lm_progress_note(request->progress, "val and test stay empty: there are too few scenes");
    else
        lm_progress_note(request->progress, "%d panoramas in train, %d in val and %d in test",
                         counts[LM_TRAIN], counts[LM_VAL], counts[LM_TEST]);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_catalogue_request request = {.inputs = args->paths.items,
                                    .input_count = args->paths.count,
                                    .panorama.max_width = CACHED_WIDTH,
                                    .skip_bad = args->skip_bad,
                                    .cache = args->cache,
                                    .cache_gigabytes = args->cache_gigabytes,
                                    .threads = args->threads,
                                    .progress = lm_terminal_progress()};
    LM_AUTO(lm_config) config = {0};
    LM_TRY(read_settings(args, &config, &request, err));
    LM_AUTO(lm_catalogue) catalogue = {0};
    LM_TRY(lm_catalogue_build(&request, &catalogue, err));
    note_counts(&catalogue);
    if (args->json)
        return lm_print_json(catalogue_json(&catalogue), err);
    print_table(&catalogue);
    return LM_OK;
}

LM_COMMAND(.name = "split", .summary = "Show which panoramas go to train, val and test.",
           .details = "These are the splits that gen makes from the same files.",
           .example = "lightmill split panoramas --json", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

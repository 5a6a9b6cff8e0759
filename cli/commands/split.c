#include <stdio.h>

#include "cli/command.h"
#include "gen/config.h"
#include "matting/ensemble_folder.h"
#include "splits/report.h"
#include "splits/roll.h"
#include "store/shared_scenes.h"

/* What the phone configs work at, so that a `gen` that follows decodes nothing. */
enum { CACHED_WIDTH = 2048 };

typedef struct {
    lm_texts paths, set;
    const char *config, *exclude, *cache;
    double cache_gigabytes;
    int threads;
    bool check, skip_bad, json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("paths", TEXTS, arguments, paths, NULL, "folders, image files, or lists of them"),
     .value_name = "PATH", .positional = true, .required = true},
    {LM_OPTION("config", TEXT, arguments, config, NULL,
               "follow its splits, collections and allow_ldr"),
     .value_name = "CONFIG"},
    LM_SET_OPTION(arguments),
    {LM_OPTION("check", FLAG, arguments, check, NULL,
               "find the scenes that two corpora or folders share")},
    LM_THREADS_OPTION(arguments),
    LM_CATALOGUE_OPTIONS(arguments),
    LM_JSON_OPTION(arguments),
    {0},
};

/* The request borrows from the config. */
static lm_status read_settings(const arguments *args, lm_config *config,
                               lm_catalogue_request *request, lm_error *err) {
    const lm_texts *set = &args->set;
    const char *name = args->config;
    for (int i = 0; !name && i < args->paths.count; i++)
        name = lm_pseudo_labels_are_in(args->paths.items[i]) ? "photos" : NULL;
    LM_TRY(name ? lm_config_load(name, set->items, set->count, config, err)
                : lm_config_parse("{}", "--set", set->items, set->count, config, err));
    request->splits = config->splits;
    request->collections = config->collections;
    request->medium = config->recipe->medium;
    request->panorama.allow_ldr = config->allow_ldr;
    return LM_OK;
}

static void print_table(const lm_catalogue *catalogue) {
    puts("split  scene  hash              path");
    for (const lm_source *s = catalogue->sources; s < catalogue->sources + catalogue->count; s++)
        printf("%-5s %6d  %.16s  %s\n", lm_split_name(s->split), s->scene,
               lm_hash_format(s->hash).text, s->path);
}

static const char *text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static double similarity(const json_t *pair) {
    return json_real_value(json_object_get(pair, "similarity"));
}

static void print_pairs(const json_t *report) {
    size_t i;
    const json_t *pair;
    json_array_foreach(json_object_get(report, "joins"), i, pair)
        printf("%s%-9s  %10.3f  %s  and  %s\n", i ? "" : "\njoined as  similarity  files\n",
               text(pair, "reason"), similarity(pair), text(pair, "first"), text(pair, "second"));
    json_array_foreach(json_object_get(report, "nearest"), i, pair) printf(
        "%s%10.3f  %s  ->  %s\n", i ? "" : "\nsimilarity  test scene  ->  nearest training scene\n",
        similarity(pair), text(pair, "test"), text(pair, "train"));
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

static lm_status show(const arguments *args, const lm_catalogue_request *request, lm_error *err) {
    LM_AUTO(lm_catalogue) catalogue = {0};
    LM_TRY(lm_catalogue_build(request, &catalogue, err));
    note_counts(&catalogue);
    json_auto_t *report = NULL;
    LM_TRY(lm_catalogue_report(&catalogue, &report, err));
    if (args->json)
        return lm_print_json(json_incref(report), err);
    print_table(&catalogue);
    print_pairs(report);
    return LM_OK;
}

static void print_shared(const json_t *report, const lm_texts *paths) {
    size_t i, k;
    const json_t *scene, *source;
    json_array_foreach(json_object_get(report, "shared"), i, scene) {
        printf("shared scene (%s, similarity %.3f)\n", text(scene, "reason"), similarity(scene));
        json_array_foreach(json_object_get(scene, "sources"), k, source)
            printf("  %-5s  %s: %s\n", text(source, "split") ? text(source, "split") : "-",
                   paths->items[json_integer_value(json_object_get(source, "input"))],
                   text(source, "path"));
    }
    if (!i)
        puts("no scene is shared");
}

static lm_status check(const arguments *args, const lm_catalogue_request *request, lm_error *err) {
    if (args->paths.count < 2)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--check compares corpora or folders; name two, as in --check A B");
    json_auto_t *report = NULL;
    LM_TRY(lm_shared_scenes(request, &report, err));
    if (args->json)
        LM_TRY(lm_print_json(json_incref(report), err));
    else
        print_shared(report, &args->paths);
    int shared = (int)json_array_size(json_object_get(report, "shared"));
    return shared ? LM_FAIL(err, LM_BAD_DATA,
                            "%d shared scene%s; remove each from one side, or pin it to one split",
                            shared, lm_plural(shared))
                  : LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_catalogue_request request = {.inputs = args->paths.items,
                                    .input_count = args->paths.count,
                                    .panorama.max_width = CACHED_WIDTH,
                                    .skip_bad = args->skip_bad,
                                    .exclude = args->exclude,
                                    .cache = args->cache,
                                    .cache_gigabytes = args->cache_gigabytes,
                                    .threads = args->threads,
                                    .progress = lm_terminal_progress()};
    LM_AUTO(lm_config) config = {0};
    LM_TRY(read_settings(args, &config, &request, err));
    return args->check ? check(args, &request, err) : show(args, &request, err);
}

LM_COMMAND(
        .name = "split", .summary = "Show which panoramas go to train, val and test.",
        .details =
            "These are the splits that gen makes from the same files. It also says why files were "
            "joined into one scene, and which training scene looks most like each test scene.",
        .example = "lightmill split panoramas --json", .options = options,
        .arguments_size = sizeof(arguments), .run = run);

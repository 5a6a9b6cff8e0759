#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "gen/generate.h"

typedef struct {
    lm_generate_request request; /* first, so that its own offsets serve in the table */
    bool json;
} arguments;

static const lm_option options[] = {
    LM_CONFIG_OPTIONS(lm_generate_request),
    {LM_OPTION("panoramas", TEXTS, lm_generate_request, panoramas, NULL,
               "folders, image files, or lists of them"),
     .value_name = "PATH", .required = true},
    {LM_OPTION("more", TEXTS, lm_generate_request, panoramas, NULL,
               "further panoramas, as in --panoramas *.exr"),
     .value_name = "PATH", .positional = true},
    {LM_OPTION("subjects", TEXTS, lm_generate_request, subjects, NULL,
               "light-stage captures, packs, folders of them, or builtin"),
     .value_name = "PATH"},
    LM_OUTPUT_OPTION(lm_generate_request, "DIR", "a new or empty folder, or a corpus to resume"),
    {LM_OPTION("seed", LONG, lm_generate_request, seed, "0", "another seed gives other samples"),
     .value_name = "S"},
    {LM_OPTION("samples", LONG, lm_generate_request, samples, NULL, "in all splits together"),
     .min = 1, .max = 1e12},
    {LM_OPTION("samples-per-source", INT, lm_generate_request, samples_per_source, NULL,
               "in place of --samples (200 if neither is given)"),
     .min = 1, .max = 1e9},
    LM_THREADS_OPTION(lm_generate_request),
    LM_CATALOGUE_OPTIONS(lm_generate_request),
    LM_FOLDER_OPTIONS(lm_generate_request, captures),
    LM_JSON_OPTION(arguments),
    {0}};

static json_t *summary_json(const lm_generate_summary *made, double rate) {
    const int64_t *splits = made->split_samples;
    return json_pack("{sI s{sI sI sI} si sI si si si si si sI sf sf}", "samples",
                     (json_int_t)made->samples, "splits", "train", (json_int_t)splits[LM_TRAIN],
                     "val", (json_int_t)splits[LM_VAL], "test", (json_int_t)splits[LM_TEST],
                     "shards", made->shards, "bytes", (json_int_t)made->bytes, "sources",
                     made->sources, "scenes", made->scenes, "subjects", made->subjects, "people",
                     made->people, "skipped", made->skipped, "rendered", (json_int_t)made->rendered,
                     "seconds", made->seconds, "samples_per_second", rate);
}

static void print_summary(const char *folder, const lm_generate_summary *made, double rate) {
    const int64_t *splits = made->split_samples;
    printf("corpus    %s\n", folder);
    printf("samples   %" PRId64 " (train %" PRId64 ", val %" PRId64 ", test %" PRId64 ")\n",
           made->samples, splits[LM_TRAIN], splits[LM_VAL], splits[LM_TEST]);
    printf("sources   %d (scenes %d, files skipped %d)\n", made->sources, made->scenes,
           made->skipped);
    if (made->subjects)
        printf("subjects  %d (people %d)\n", made->subjects, made->people);
    printf("shards    %d (%.1f MB)\n", made->shards, (double)made->bytes / 1e6);
    if (made->rendered)
        printf("rendered  %" PRId64 " in %.1f s (%.1f a second)\n", made->rendered, made->seconds,
               rate);
    else
        puts("rendered  none: every shard was already there");
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_generate_request request = args->request;
    request.progress = lm_terminal_progress();
    lm_generate_summary made;
    LM_TRY(lm_generate(&request, &made, err));
    double rate = (double)made.rendered / made.seconds;
    if (args->json)
        return lm_print_json(summary_json(&made, rate), err);
    print_summary(request.out, &made, rate);
    return LM_OK;
}

LM_COMMAND(.name = "gen", .summary = "Make a corpus from HDR panoramas and light-stage subjects.",
           .details = "The same command again resumes an unfinished corpus, makes damaged shards "
                      "anew,\nand leaves a sound corpus as it is.",
           .example = "lightmill gen dual-camera --panoramas hdris --out corpus --samples 10000",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include "gen/remake.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"

typedef struct {
    lm_remake_request request; /* first, so that its own offsets serve in the table */
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("bundle", TEXT, lm_remake_request, bundle, NULL, "what publish wrote"),
     .value_name = "BUNDLE", .positional = true, .required = true},
    {LM_OPTION("panoramas", TEXTS, lm_generate_request, panoramas, NULL,
               "folders, files or lists that hold the sources, under any names"),
     .value_name = "PATH"},
    LM_PHOTOS_OPTION(lm_generate_request),
    LM_RECORDINGS_OPTION(lm_generate_request),
    {LM_OPTION("subjects", TEXTS, lm_generate_request, subjects, NULL,
               "the same for captures or meshes"),
     .value_name = "PATH"},
    {LM_OPTION("masks", TEXT, lm_remake_request, masks, NULL, "the folder that the config names"),
     .value_name = "DIR"},
    LM_OUTPUT_OPTION(lm_generate_request, "DIR", "a new or empty folder, or a remake to resume"),
    {LM_OPTION("plan-only", FLAG, lm_generate_request, plan_only, NULL,
               "find the sources, write plan.json, and stop")},
    LM_THREADS_OPTION(lm_generate_request),
    LM_CACHE_OPTIONS(lm_generate_request),
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_remake_request request = args->request;
    request.making.progress = lm_terminal_progress();
    lm_remade made;
    LM_TRY(lm_remake(&request, &made, err));
    if (args->json)
        return lm_print_json(
            json_pack("{sI sI sI sI sI}", "samples", (json_int_t)made.samples, "shards",
                      (json_int_t)made.shards, "identical", (json_int_t)made.identical, "repacked",
                      (json_int_t)made.repacked, "rounded", (json_int_t)made.rounded),
            err);
    printf("corpus    %s\nsamples   %" PRId64 "\nshards    %" PRId64 "%s\n", request.making.out,
           made.samples, made.shards, request.making.plan_only ? ", only planned" : "");
    if (made.identical)
        printf("          %" PRId64 " with the published bytes\n", made.identical);
    if (made.repacked)
        printf("          %" PRId64
               " packed by other libraries; the samples checked are the same\n",
               made.repacked);
    if (made.rounded)
        printf("          %" PRId64 " made with other vector instructions, so rounded otherwise\n",
               made.rounded);
    return LM_OK;
}

LM_COMMAND(.name = "remake", .summary = "Make a published corpus from its bundle and its sources.",
           .details = "Sources are found by their hashes, and the shards are checked against the "
                      "bundle.\nThe same command again resumes.",
           .example = "lightmill remake bundle.json --panoramas hdris --out corpus",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

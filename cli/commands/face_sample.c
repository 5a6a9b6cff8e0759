#include <stdio.h>

#include "cli/command.h"
#include "relight/face/sample.h"

typedef struct {
    lm_face_sampling sampling;
    const char *out;
    int threads;
    bool json;
} arguments;

#define OPTION(key, kind, member, ...) LM_OPTION(key, kind, arguments, sampling.member, __VA_ARGS__)
static lm_option options[24] = {
    {OPTION("model", TEXT, model, "builtin", "a file from `face build`, or builtin"),
     .value_name = "MODEL", .positional = true},
    LM_OUTPUT_OPTION(arguments, "DIR", "the folder to fill; a second run resumes, or adds more"),
    {OPTION("count", INT, identities, "100", "how many people"), .min = 1,
     .max = LM_FACE_MAX_SUBJECTS},
    {OPTION("expressions", INT, expressions, "1", "how many subjects of each person"), .min = 1,
     .max = 1000},
    {OPTION("expression-strength", REAL, draws.strength, "1", "0 keeps every face neutral"),
     .max = 1.5},
    {OPTION("spread", REAL, draws.spread, "1", "multiplies how far identities lie from the mean"),
     .max = 10},
    {OPTION("components", INT, draws.components, "0",
            "vary only the first of identity's; 0 for all"),
     .max = LM_FACE_MAX_COMPONENTS},
    {OPTION("size", SIZE, size, "384x384", "of the captures")},
    {OPTION("lights", INT, lamps, "96", "how many even lights"), .min = 1, .max = LM_MAX_LAMPS},
    {OPTION("no-stage", FLAG, no_stage, NULL,
            "write no packs, only the descriptions that `stage` takes")},
    {OPTION("mesh", CHOICE, mesh, "none", "also write each bare mesh, in the model's topology"),
     .choices = LM_FACE_MESHES},
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
};

__attribute__((constructor)) static void add_looks_options(void) {
    lm_command_adopt(options, lm_looks_options, offsetof(arguments, sampling.draws.looks));
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_face_sampling sampling = args->sampling;
    sampling.folder = args->out;
    sampling.threads = args->threads;
    sampling.progress = lm_terminal_progress();
    json_auto_t *report = NULL;
    LM_TRY(lm_face_sample(&sampling, &report, err));
    if (args->json)
        return lm_print_json(json_incref(report), err);
    int count = sampling.identities * sampling.expressions,
        kept = (int)json_integer_value(json_object_get(report, "kept"));
    printf("%s: %d subject%s of %d %s", args->out, count, count > 1 ? "s" : "", sampling.identities,
           sampling.identities > 1 ? "people" : "person");
    if (kept)
        printf(", %d already there", kept);
    if (!sampling.no_stage)
        printf("; %s shows them", json_string_value(json_object_get(report, "sheet")));
    putchar('\n');
    return LM_OK;
}

LM_COMMAND(.name = "face sample",
           .summary = "Draw new people from a face model, and capture them as subjects.",
           .details =
               "Each gets an identity, an expression, a skin tone, eyes, hair and a shirt. Give "
               "the folder\n"
               "to `gen --subjects`, where all of a person's expressions share a split. A pack "
               "takes about\n"
               "45 MB. Each .face.json can be given to `stage`, for other cameras and lights.",
           .example = "lightmill face sample --count 100 -o subjects/", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

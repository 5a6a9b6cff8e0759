#include "store/export.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"

typedef struct {
    const char *corpus, *out;
    lm_split split;
    int64_t first, count, epoch;
    lm_texts ids;
    bool json;
} arguments;

enum { DEFAULT_COUNT = 16 };

static const lm_option options[] = {
    {LM_OPTION("corpus", TEXT, arguments, corpus, NULL, "a corpus, a mixture, or one shard"),
     .value_name = "DIR", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "FOLDER", "where the files go"),
    {LM_OPTION("split", CHOICE, arguments, split, "all", "where to take samples from"),
     .choices = "train|val|test|all"},
    {LM_OPTION("first", LONG, arguments, first, "0", "the first sample's position in the split"),
     .max = 1e15},
    {LM_OPTION("count", LONG, arguments, count, NULL, "how many samples at most; 16 if not given"),
     .min = 1, .max = 1e15},
    {LM_OPTION("epoch", LONG, arguments, epoch, "-1",
               "count in the order of this epoch of training; -1 is as stored, or for a mixture 0"),
     .min = -1, .max = INT32_MAX},
    {LM_OPTION("id", TEXTS, arguments, ids, NULL, "the sample with this id instead"),
     .value_name = "ID"},
    LM_JSON_OPTION(arguments),
    {0},
};

/* An id has more digits than an option table's numbers may. */
static lm_status parse_ids(const arguments *args, int64_t *ids, lm_error *err) {
    if (args->ids.count && (args->first || args->count || args->epoch >= 0))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "choose samples by --id, or by --first and --count, not both");
    for (int i = 0; i < args->ids.count; i++) {
        const char *text = args->ids.items[i];
        char *end;
        errno = 0;
        ids[i] = strtoll(text, &end, 10);
        if (errno || end == text || *end)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "--id: '%s' is not an id; give one whole number to each --id", text);
    }
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    int64_t ids[LM_MAX_TEXTS], exported;
    LM_TRY(parse_ids(args, ids, err));
    LM_AUTO(lm_corpus) corpus = {0};
    LM_TRY(lm_corpus_open(args->corpus, &corpus, err));
    lm_export_request request = {
        .folder = args->out,
        .split = args->split,
        .ids = ids,
        .id_count = args->ids.count,
        .first = args->first,
        .count = args->count ? args->count : DEFAULT_COUNT,
        .epoch = corpus.mixture && args->epoch < 0 ? 0 : args->epoch,
        .progress = lm_terminal_progress(),
    };
    LM_TRY(lm_export(&corpus, &request, &exported, err));
    if (args->json)
        return lm_print_json(json_pack("{sI}", "samples", (json_int_t)exported), err);
    printf("wrote %" PRId64 " sample%s to %s\n", exported, exported == 1 ? "" : "s", args->out);
    return LM_OK;
}

LM_COMMAND(.name = "export", .summary = "Write samples of a corpus as PNG, EXR and JSON files.",
           .details = "Files are named by the sample's id, and replace any of the same name.",
           .example = "lightmill export corpus --split val --count 8 -o samples",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

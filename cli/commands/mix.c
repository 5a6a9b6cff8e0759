#include "store/mix.h"

#include <string.h>

#include "cli/command.h"
#include "cli/members.h"
#include "core/text.h"
#include "store/mix_file.h"
#include "store/summary.h"

typedef struct {
    lm_mix_request request; /* first, so that its own offsets serve in the table */
    lm_texts weights;
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("corpora", TEXTS, lm_mix_request, corpora, NULL, "finished corpora"),
     .value_name = "DIR", .positional = true, .required = true},
    LM_OUTPUT_OPTION(lm_mix_request, "DIR", "the folder for mix.json, or a .json file's name"),
    {LM_OPTION("weights", TEXTS, arguments, weights, NULL,
               "each corpus's share of training, as 3,1; by size if not given"),
     .value_name = "W,W"},
    {LM_OPTION("samples", LONG, lm_mix_request, samples, NULL,
               "training samples an epoch; as many as the corpora hold if not given"),
     .min = 1, .max = LM_MAX_DRAWS},
    {LM_OPTION("seed", LONG, lm_mix_request, seed, "0", "another seed gives another order"),
     .value_name = "S"},
    LM_THREADS_OPTION(lm_mix_request),
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status parse_weights(const arguments *args, double *weights, lm_error *err) {
    int count = 0, wanted = args->request.corpora.count;
    for (int i = 0; i < args->weights.count; i++)
        for (const char *at = args->weights.items[i]; *at; count++) {
            double weight;
            if (!lm_text_number(&at, &weight) || weight < 0 || weight > LM_MAX_DRAWS)
                return LM_FAIL(err, LM_BAD_USAGE,
                               "--weights: '%s' is not a list of numbers from 0 up, such as 3,1",
                               args->weights.items[i]);
            if (count < wanted)
                weights[count] = weight;
            at += *at && strchr(",:", *at);
        }
    if (count != wanted)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--weights: it has %d for %d corpora; give one for each, as in 3,1", count,
                       wanted);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_mix_request request = args->request;
    double weights[LM_MAX_TEXTS];
    if (args->weights.count) {
        LM_TRY(parse_weights(args, weights, err));
        request.weights = weights;
    }
    request.progress = lm_terminal_progress();
    LM_AUTO(lm_corpus) mixture = {0};
    json_auto_t *summary = NULL;
    LM_TRY(lm_mix(&request, &mixture, err));
    LM_TRY(lm_corpus_summary(&mixture, false, &summary, err));
    if (args->json)
        return lm_print_json(json_incref(summary), err);
    lm_print_members(summary);
    return LM_OK;
}

LM_COMMAND(.name = "mix", .summary = "Make a weighted mixture of corpora, without copying them.",
           .details = "It is refused if a scene or a person is in one split of one corpus and in\n"
                      "another split of another.",
           .example = "lightmill mix real synthetic --weights 3,1 --out mixed", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

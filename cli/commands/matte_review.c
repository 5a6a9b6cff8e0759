#include <stdio.h>

#include "audit/review.h"
#include "cli/command.h"
#include "core/cpu.h"
#include "splits/source.h"

typedef struct {
    const char *folder, *decisions;
    bool json;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("folder", TEXT, arguments, folder, NULL, "what `matte ensemble` wrote"),
     .value_name = "DIR", .positional = true, .required = true},
    {LM_OPTION("decisions", TEXT, arguments, decisions, NULL,
               "a table saved from the page, to add to DIR/" LM_DECISIONS_FILE),
     .value_name = "FILE"},
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

static lm_status print(const arguments *args, const lm_pseudo_labels *labels, lm_error *err) {
    int counts[LM_REJECTED + 1] = {0}, outdated = 0;
    for (size_t i = 0; i < labels->count; i++) {
        counts[labels->items[i].decision]++;
        outdated += labels->items[i].outdated;
    }
    if (outdated)
        fprintf(
            stderr,
            "note: %d of the decisions are on mattes that have changed since, and do not count\n",
            outdated);
    LM_AUTO_FREE char *folder = lm_source_text(args->folder);
    if (args->json)
        return lm_print_json(json_pack("{ss+ si si si si}", "page", folder, "/" LM_REVIEW_PAGE,
                                       "accepted", counts[LM_ACCEPTED], "rejected",
                                       counts[LM_REJECTED], "undecided", counts[LM_UNDECIDED],
                                       "outdated", outdated),
                             err);
    printf("page       %s/" LM_REVIEW_PAGE "\naccepted   %d\nrejected   %d\nundecided  %d\n",
           args->folder, counts[LM_ACCEPTED], counts[LM_REJECTED], counts[LM_UNDECIDED]);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_pseudo_labels) labels = {0};
    LM_TRY(lm_pseudo_labels_read(args->folder, &labels, err));
    if (args->decisions)
        LM_TRY(lm_review_take(args->folder, args->decisions, &labels, err));
    LM_TRY(lm_review_write(args->folder, &labels, lm_cpu_threads(args->threads),
                           lm_terminal_progress(), err));
    return print(args, &labels, err);
}

LM_COMMAND(.name = "matte review",
           .summary = "Make a page on which to accept or reject an ensemble's mattes.",
           .details = "Open DIR/" LM_REVIEW_PAGE
                      " in a browser. Then give the table that it saves as --decisions.",
           .example = "lightmill matte review labels --decisions ~/Downloads/decisions.csv",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

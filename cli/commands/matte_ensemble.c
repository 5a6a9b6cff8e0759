#include <stdio.h>
#include <string.h>

#include "audit/tree.h"
#include "cli/command.h"
#include "core/text.h"
#include "matting/ensemble_outside.h"
#include "matting/ensemble_run.h"
#include "splits/roll.h"

typedef struct {
    lm_ensemble_request request;
    const char *out, *scales, *rotations;
    bool no_mirror, json;
    int threads;
} arguments;

#define GUIDE_OPTION(key, layer, help_text)                                                        \
    {                                                                                              \
        LM_OPTION(key, TEXT, arguments, request.places[layer], NULL, help_text),                   \
            .value_name = "PATH"                                                                   \
    }

static const lm_option options[] = {
    {LM_OPTION("photos", TEXT, arguments, request.places[LM_LAYER_IMAGE], NULL,
               "a folder of photographs, a list of them, or one"),
     .value_name = "PHOTOS", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "DIR", "a new folder for the mattes"),
    {LM_OPTION("matter", TEXTS, arguments, request.matters, NULL,
               "mask, trimap, plate, or a command with {images} and {mattes} in it"),
     .value_name = "MATTER"},
    GUIDE_OPTION("masks", LM_LAYER_MASK, "coarse masks of any size, named as the photographs"),
    GUIDE_OPTION("trimaps", LM_LAYER_TRIMAP, "trimaps, named as the photographs"),
    GUIDE_OPTION("plates", LM_LAYER_PLATE,
                 "clean plates, named as the photographs, or one for all"),
    {LM_OPTION("scales", TEXT, arguments, scales, "1,0.75", "of the views"), .value_name = "LIST"},
    {LM_OPTION("rotations", TEXT, arguments, rotations, "0,-8,8",
               "of the views, in degrees clockwise"),
     .value_name = "LIST"},
    {LM_OPTION("no-mirror", FLAG, arguments, no_mirror, NULL, "leave out the mirrored views")},
    {LM_OPTION("trim", REAL, arguments, request.trim, LM_QUOTE(LM_ENSEMBLE_TRIM),
               "the share of members dropped at each end: 0 is the mean, 0.5 the median"),
     .max = 0.5},
    {LM_OPTION("batch", INT, arguments, request.batch, "256",
               "photographs for one start of a command"),
     .min = 1, .max = LM_MOST_BATCH},
    {LM_OPTION("timeout", REAL, arguments, request.timeout, "300",
               "seconds without a new matte after which a command is ended"),
     .min = 0.1, .max = 1e6},
    {LM_OPTION("resume", FLAG, arguments, request.resume, NULL,
               "go on in DIR, with the photographs that lack a matte or some members")},
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

static lm_status parse_steps(const char *key, const char *text, lm_view_steps *steps,
                             lm_error *err) {
    const char *at = text + (*text == '[');
    while (steps->count < LM_MOST_VIEW_STEPS && lm_text_number(&at, &steps->items[steps->count])) {
        steps->count++;
        if (strcmp(at, *text == '[' ? "]" : "") == 0)
            return LM_OK;
        at += *at == ',';
    }
    return LM_FAIL(err, LM_BAD_USAGE, "--%s: expected up to %d numbers parted by commas, not '%s'",
                   key, LM_MOST_VIEW_STEPS, text);
}

/* Those of one matter, or with 0, of none. */
static lm_roll roll_of(const json_t *list, json_int_t matter) {
    lm_roll roll = {0};
    const json_t *entry;
    for (size_t i = 0; (entry = json_array_get(list, i)); i++)
        if (lm_tree_integer(entry, "matter") == matter)
            lm_roll_add(&roll, lm_tree_text(entry, "name"), lm_tree_text(entry, "reason"), "");
    return roll;
}

static lm_status judge(const json_t *report, lm_error *err) {
    const json_t *matter;
    lm_status status = LM_OK;
    for (int i = 0; (matter = json_array_get(json_object_get(report, "matters"), i)); i++) {
        const lm_roll lost = roll_of(json_object_get(report, "lost"), i + 1);
        const char *name = lm_tree_text(matter, "matter");
        if (lost.count)
            fprintf(stderr, "warning: '%s' lost views of %d photograph%s:%s\n", name, lost.count,
                    lm_plural(lost.count), lost.text);
        if (lost.count && !lm_tree_integer(matter, "answered"))
            status = LM_FAIL(err, LM_BAD_DATA,
                             "'%s' gave no matte; mend it and add --resume, or give another "
                             "command and a new folder",
                             name);
    }
    const lm_roll failed = roll_of(json_object_get(report, "failed"), 0);
    if (failed.count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "no matte for %d photograph%s; mend this, then add --resume:%s",
                       failed.count, lm_plural(failed.count), failed.text);
    return status;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_ensemble_request request = args->request;
    LM_TRY(parse_steps("scales", args->scales, &request.views.scales, err));
    LM_TRY(parse_steps("rotations", args->rotations, &request.views.rotations, err));
    request.views.mirror = !args->no_mirror;
    request.out = args->out;
    request.threads = lm_cpu_threads(args->threads);
    request.progress = lm_terminal_progress();
    json_auto_t *report = NULL;
    LM_TRY(lm_ensemble_run(&request, &report, err));
    if (args->json)
        LM_TRY(lm_print_json(json_incref(report), err));
    else
        printf("labelled  %lld\nkept      %lld\nmembers   %lld each\n",
               lm_tree_integer(report, "labelled"), lm_tree_integer(report, "kept"),
               lm_tree_integer(report, "members"));
    return judge(report, err);
}

LM_COMMAND(
        .name = "matte ensemble",
        .summary = "Label photographs with several matters, scales, rotations and mirrors.",
        .details = "A command is started once for a batch, with no shell. It reads the pictures in "
                   "{images},\nand writes a matte of the same name for each in {mattes}.",
        .example =
            "lightmill matte ensemble photos --matter 'python net.py {images} {mattes}' -o labels",
        .options = options, .arguments_size = sizeof(arguments), .run = run);

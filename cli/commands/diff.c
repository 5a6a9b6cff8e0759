#include "audit/diff.h"

#include <math.h>
#include <stdio.h>

#include "cli/command.h"
#include "formats/json.h"

typedef struct {
    lm_diff_request request; /* first, so that its own offsets serve in the table */
    bool check, json;
} arguments;

enum { MOST_LINES = 20 };

static const lm_option options[] = {
    {LM_OPTION("first", TEXT, lm_diff_request, first, NULL, "a corpus, a mixture or a shard"),
     .value_name = "A", .positional = true, .required = true},
    {LM_OPTION("second", TEXT, lm_diff_request, second, NULL, "another"), .value_name = "B",
     .positional = true, .required = true},
    {LM_OPTION("samples", LONG, lm_diff_request, samples, NULL,
               "compare the values of only so many, spread evenly"),
     .min = 1, .max = 1e15},
    {LM_OPTION("check", FLAG, arguments, check, NULL, "exit with status 1 if they differ")},
    LM_THREADS_OPTION(lm_diff_request),
    LM_JSON_OPTION(arguments),
    {0},
};

static json_int_t count(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* As JSON, so that no name can act on the terminal. */
static void print_value(const char *before, const json_t *value) {
    fputs(before, stdout);
    if (json_is_null(value))
        fputs("none", stdout);
    else
        json_dumpf(value, stdout, LM_JSON_STYLE | JSON_ENCODE_ANY);
}

/* Each entry is a name, or a change. */
static void print_list(const char *label, const json_t *list) {
    size_t size = json_array_size(list);
    for (size_t i = 0; i < size && i < MOST_LINES; i++) {
        const json_t *entry = json_array_get(list, i);
        const json_t *path = json_is_string(entry) ? entry : json_object_get(entry, "path");
        printf("%-11s", label);
        if (path)
            print_value(" ", path);
        if (json_is_object(entry)) {
            printf(" %s:", json_string_value(json_object_get(entry, "key")));
            print_value(" ", json_object_get(entry, "a"));
            print_value(" -> ", json_object_get(entry, "b"));
        }
        putchar('\n');
    }
    if (size > MOST_LINES)
        printf("%-11s and %zu more, which --json lists\n", label, size - MOST_LINES);
}

static void print_inputs(const json_t *report, const char *kind) {
    const json_t *inputs = json_object_get(report, kind);
    if (count(inputs, "a") || count(inputs, "b"))
        printf("%-11s %lld in A, %lld in B\n", kind, count(inputs, "a"), count(inputs, "b"));
    print_list("  only in A", json_object_get(inputs, "only_a"));
    print_list("  only in B", json_object_get(inputs, "only_b"));
    print_list("  changed", json_object_get(inputs, "changed"));
}

static void print_corpus(const json_t *report) {
    print_list("field", json_object_get(report, "fields"));
    print_inputs(report, "sources");
    print_inputs(report, "subjects");
    const json_t *samples = json_object_get(report, "samples");
    const json_t *values = json_object_get(report, "values");
    printf("samples     %lld in both (%lld in another split), %lld only in A, %lld only in B\n",
           count(samples, "shared"), count(samples, "moved"), count(samples, "only_a"),
           count(samples, "only_b"));
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        const char *name = lm_split_name(split);
        printf("  %-9s %lld in A, %lld in B\n", name, count(json_object_get(samples, "a"), name),
               count(json_object_get(samples, "b"), name));
    }
    if (count(samples, "compared"))
        printf("values      %lld samples compared%s\n", count(samples, "compared"),
               json_array_size(values) ? "" : "; the fields that both have are equal");
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *change = json_array_get(values, i);
        const json_t *largest = json_object_get(change, "largest");
        printf("  %s differs in %lld, by up to %g (id %lld)\n",
               json_string_value(json_object_get(change, "field")), count(change, "samples"),
               json_is_real(largest) ? json_real_value(largest) : INFINITY, count(change, "id"));
    }
}

static void print_report(const json_t *report) {
    print_list("setting", json_object_get(report, "settings"));
    const json_t *members = json_object_get(report, "members");
    for (size_t i = 0; i < json_array_size(members); i++) {
        printf("member %zu\n", i);
        print_report(json_array_get(members, i));
        putchar('\n');
    }
    if (!members)
        print_corpus(report);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_diff_request request = args->request;
    request.progress = lm_terminal_progress();
    json_auto_t *report = NULL;
    LM_TRY(lm_diff(&request, &report, err));
    bool same = json_is_true(json_object_get(report, "same"));
    if (args->json) {
        LM_TRY(lm_print_json(json_incref(report), err));
    } else {
        print_report(report);
        puts(same ? "They are the same." : "They differ.");
    }
    if (args->check && !same)
        return LM_FAIL(err, LM_BAD_DATA, "%s and %s differ", request.first, request.second);
    return LM_OK;
}

LM_COMMAND(.name = "diff", .summary = "Say how two corpora differ.",
           .details = "It compares settings, fields and inputs, and the values of the samples that "
                      "both hold.",
           .example = "lightmill diff corpus-v1 corpus-v2", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

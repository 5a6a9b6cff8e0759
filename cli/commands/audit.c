#include <stdio.h>

#include "audit/report.h"
#include "audit/tree.h"
#include "cli/exhibit_options.h"

typedef struct {
    lm_audit_request request;
    bool json;
} arguments;

enum { CASES_PRINTED = 3 };

static const lm_option options[] = {
    LM_EXHIBIT_PATH_OPTION,
    {LM_OPTION("out", TEXT, arguments, request.page, NULL, "write the report as one HTML page"),
     .letter = 'o', .value_name = "FILE.html"},
    {LM_OPTION("no-images", FLAG, arguments, request.no_images, NULL, "put no pixel in the page")},
    {LM_OPTION("croissant", TEXT, arguments, request.croissant, NULL,
               "write a corpus's Croissant metadata"),
     .value_name = "FILE.json"},
    {LM_OPTION("rejects", TEXT, arguments, request.rejects, NULL,
               "write the faulty panoramas as a list for gen --exclude"),
     .value_name = "FILE.txt"},
    {LM_OPTION("samples", LONG, arguments, request.samples, NULL,
               "read only this many, evenly spread, for a quick look"),
     .min = 1, .max = 1e12},
    LM_EXHIBIT_OPTIONS,
    LM_JSON_OPTION(arguments),
    {0},
};

/* A file's name must not steer the terminal. */
static void print_word(const json_t *object, const char *key) {
    const unsigned char *text = (const unsigned char *)lm_tree_text(object, key);
    if (*text)
        fputs("  ", stdout);
    for (; *text; text++) {
        bool high_control = text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0;
        putchar(*text < ' ' || *text == 0x7f || high_control ? '?' : *text);
        text += high_control;
    }
}

static void print_finding(const json_t *finding) {
    json_int_t count = lm_tree_integer(finding, "count");
    printf("%s: %s (%lld %s%s)\n", lm_tree_text(finding, "severity"),
           lm_tree_text(finding, "title"), count, lm_tree_text(finding, "unit"),
           count == 1 ? "" : "s");
    const json_t *cases = json_object_get(finding, "cases");
    for (size_t i = 0; i < LM_MIN(json_array_size(cases), CASES_PRINTED); i++) {
        const json_t *one = json_array_get(cases, i);
        print_word(one, "split");
        if (json_object_get(one, "id"))
            printf("  %lld", lm_tree_integer(one, "id"));
        print_word(one, "source");
        print_word(one, "subject");
        print_word(one, "detail");
        putchar('\n');
    }
    printf("  remedy: %s\n\n", lm_tree_text(finding, "remedy"));
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    lm_audit_request request = args->request;
    request.exhibit.progress = lm_terminal_progress();
    json_auto_t *report = NULL;
    LM_TRY(lm_audit(&request, &report, err));
    lm_terminal_clear();
    const json_t *findings = json_object_get(report, "findings");
    json_int_t serious = lm_tree_integer(report, "serious");
    if (args->json) {
        LM_TRY(lm_print_json(json_incref(report), err));
    } else {
        for (size_t i = 0; i < json_array_size(findings); i++)
            print_finding(json_array_get(findings, i));
        const json_t *rejects = json_object_get(report, "rejects");
        printf("%s %lld, findings %zu, serious %lld", rejects ? "panoramas" : "samples",
               lm_tree_integer(report, "audited"), json_array_size(findings), serious);
        printf(rejects ? ", rejects %zu\n" : "\n", json_array_size(rejects));
    }
    fflush(stdout);
    if (!serious)
        return LM_OK;
    const json_t *gravest = json_array_get(findings, 0);
    return LM_FAIL(err, LM_BAD_DATA, "%s: %lld serious finding%s. %s: %s", request.exhibit.path,
                   serious, serious == 1 ? "" : "s", lm_tree_text(gravest, "title"),
                   lm_tree_text(gravest, "remedy"));
}

LM_COMMAND(.name = "audit",
           .summary = "Find the faults of a corpus or of panoramas, and plot them.",
           .details = "It reads every sample. A serious finding gives exit status 1, after the "
                      "files are written.",
           .example = "lightmill audit corpus -o audit.html --croissant croissant.json",
           .options = options, .arguments_size = sizeof(arguments), .run = run);

#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/members.h"
#include "core/geometry.h"
#include "store/summary.h"

typedef struct {
    const char *corpus;
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("corpus", TEXT, arguments, corpus, NULL, "a corpus, a mixture, or one shard"),
     .value_name = "DIR", .positional = true, .required = true},
    LM_JSON_OPTION(arguments),
    {0},
};

static json_int_t number(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key) {
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static void print_totals(const char *name, const json_t *totals) {
    printf("%-6s %11lld %7lld %12.1f %8lld %7lld", name, number(totals, "samples"),
           number(totals, "shards"), number(totals, "bytes") / 1e6, number(totals, "sources"),
           number(totals, "scenes"));
    if (json_object_get(totals, "subjects"))
        printf(" %9lld %7lld", number(totals, "subjects"), number(totals, "people"));
    putchar('\n');
}

static void print_field(const char *name, int name_width, const json_t *field) {
    const json_t *shape = json_object_get(field, "shape");
    char size[64] = "1";
    for (size_t axis = 0, used = 0; axis < json_array_size(shape); axis++)
        used += snprintf(size + used, sizeof size - used, axis ? "x%lld" : "%lld",
                         json_integer_value(json_array_get(shape, axis)));
    printf("%-*s  %-11s %-8s %-10s %s", name_width, name, size, text(field, "type"),
           text(field, "encoding"), text(field, "meaning"));
    const char *units = text(field, "units");
    if (*units && strcmp(units, "none") != 0)
        printf(" (%s)", units);
    putchar('\n');
}

static void print_fields(json_t *fields) {
    const char *name;
    json_t *field;
    int width = 0;
    json_object_foreach(fields, name, field) {
        width = LM_MAX(width, (int)strlen(name));
    }
    printf("\n%-*s  %-11s %-8s %-10s %s\n", width, "field", "shape", "type", "encoding", "meaning");
    json_object_foreach(fields, name, field) {
        print_field(name, width, field);
    }
}

static void print_summary(const json_t *summary) {
    if (json_object_get(summary, "members"))
        lm_print_members(summary);
    else
        printf("recipe %s, seed %lld, %.0f kB a sample\n", text(summary, "recipe"),
               number(summary, "seed"),
               number(summary, "bytes") / 1e3 / number(summary, "samples"));
    printf("\n%-6s %11s %7s %12s %8s %7s%s\n", "split", "samples", "shards", "MB", "sources",
           "scenes", json_object_get(summary, "subjects") ? "  subjects  people" : "");
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(summary, "splits"), name, value) {
        print_totals(name, value);
    }
    print_totals("all", summary);
    print_fields(json_object_get(summary, "fields"));
    const json_t *repairs = json_object_get(summary, "repairs");
    printf(
        "\nrepaired in the sources: %lld NaN, %lld infinite, %lld negative, %lld in tripod holes\n",
        number(repairs, "nan"), number(repairs, "infinite"), number(repairs, "negative"),
        number(repairs, "hole"));
    const json_t *collections = json_object_get(summary, "collections");
    for (size_t i = 0; i < json_array_size(collections); i++) {
        const json_t *one = json_array_get(collections, i);
        printf("collection %s, licence: %s, credit: %s\n", text(one, "name"), text(one, "licence"),
               text(one, "credit"));
    }
    const json_t *skipped = json_object_get(summary, "skipped");
    printf("skipped files: %zu\n", json_array_size(skipped));
    for (size_t i = 0; i < json_array_size(skipped); i++)
        printf("  %s: %s\n", text(json_array_get(skipped, i), "path"),
               text(json_array_get(skipped, i), "reason"));
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_corpus) corpus = {0};
    json_auto_t *summary = NULL;
    LM_TRY(lm_corpus_open(args->corpus, &corpus, err));
    LM_TRY(lm_corpus_summary(&corpus, false, &summary, err));
    if (args->json)
        return lm_print_json(json_incref(summary), err);
    print_summary(summary);
    return LM_OK;
}

LM_COMMAND(.name = "inspect", .summary = "Show the splits, sources and fields of a corpus.",
           .example = "lightmill inspect corpus", .options = options,
           .arguments_size = sizeof(arguments), .run = run);

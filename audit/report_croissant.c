/* MLCommons Croissant 1.0. Shards are file sets, because a single file would need a SHA-256. */
#include <ctype.h>

#include "audit/report.h"
#include "audit/tree.h"

static json_t *context_json(void) {
    static const char *const terms[] = {
        "arrayShape", "citeAs",      "column",        "containedIn",       "extract",
        "field",      "fileObject",  "fileProperty",  "fileSet",           "format",
        "includes",   "isArray",     "isLiveDataset", "jsonPath",          "key",
        "md5",        "parentField", "path",          "recordSet",         "references",
        "regex",      "repeated",    "replace",       "samplingRate",      "separator",
        "source",     "subField",    "transform",     "equivalentProperty"};
    json_t *context =
        json_pack("{ss ss ss ss ss ss ss s{ss ss} s{ss ss} s{ss ss}}", "@language", "en", "@vocab",
                  "https://schema.org/", "sc", "https://schema.org/", "cr",
                  "http://mlcommons.org/croissant/", "rai", "http://mlcommons.org/croissant/RAI/",
                  "dct", "http://purl.org/dc/terms/", "conformsTo", "dct:conformsTo", "data", "@id",
                  "cr:data", "@type", "@json", "dataType", "@id", "cr:dataType", "@type", "@vocab",
                  "examples", "@id", "cr:examples", "@type", "@json");
    for (size_t i = 0; i < LM_COUNT(terms); i++)
        lm_tree_put(&context, terms[i], json_sprintf("cr:%s", terms[i]));
    return context;
}

static json_t *field_json(const char *split, const char *name, const json_t *field) {
    LM_AUTO_FREE char *shape = json_dumps(json_object_get(field, "shape"), 0);
    const char *type = lm_tree_text(field, "type");
    return json_pack("{ss so ss so ss sb s{s{so} s{ss}}}", "@type", "cr:Field", "@id",
                     json_sprintf("%s/%s", split, name), "name", name, "description",
                     json_sprintf("%s. Shape %s of %s; units: %s; encoding: %s.",
                                  lm_tree_text(field, "meaning"), shape ? shape : "", type,
                                  lm_tree_text(field, "units"), lm_tree_text(field, "encoding")),
                     "dataType", *type == 'f' ? "sc:Float" : "sc:Integer", "repeated",
                     json_array_size(json_object_get(field, "shape")) > 0, "source", "fileSet",
                     "@id", json_sprintf("%s-shards", split), "extract", "column", name);
}

static json_t *patterns_json(const json_t *summary, const char *split) {
    const json_t *members = json_object_get(summary, "members");
    if (!members)
        return json_sprintf("%s/shard-*.h5", split);
    json_t *patterns = json_array();
    for (size_t i = 0; i < json_array_size(members); i++)
        lm_tree_push(&patterns,
                     json_sprintf("%s/%s/shard-*.h5",
                                  lm_tree_text(json_array_get(members, i), "path"), split));
    return patterns;
}

static void add_split(const json_t *summary, const char *split, json_t **files, json_t **records) {
    json_int_t samples =
        lm_tree_integer(json_object_get(json_object_get(summary, "splits"), split), "samples");
    if (!samples)
        return;
    json_auto_t *id = json_sprintf("%s-shards", split);
    lm_tree_push(files,
                 json_pack("{ss sO sO ss ss so}", "@type", "cr:FileSet", "@id", id, "name", id,
                           "description", "HDF5 files; each dataset's first axis is the sample.",
                           "encodingFormat", "application/x-hdf5", "includes",
                           patterns_json(summary, split)));
    json_t *fields = json_array(), *field;
    const char *name;
    json_object_foreach(json_object_get(summary, "fields"), name, field) {
        lm_tree_push(&fields, field_json(split, name, field));
    }
    lm_tree_push(records,
                 json_pack("{ss ss ss so so}", "@type", "cr:RecordSet", "@id", split, "name", split,
                           "description", json_sprintf("%lld samples.", samples), "field", fields));
}

/* The different values that the collections give, with `unknown`, if any, for those with none. */
static json_t *distinct(const json_t *collections, const char *key, const char *unknown) {
    json_auto_t *seen = json_object();
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(collections); i++) {
        const char *text = lm_tree_text(json_array_get(collections, i), key);
        text = *text ? text : unknown;
        if (text && !json_object_get(seen, text)) {
            lm_tree_put(&seen, text, json_true());
            lm_tree_push(&list, json_string(text));
        }
    }
    return list;
}

json_t *lm_report_croissant(const json_t *report) {
    const json_t *summary = json_object_get(report, "summary");
    const json_t *collections =
        json_object_get(json_object_get(report, "datasheet"), "collections");
    json_t *files = json_array(), *records = json_array();
    for (lm_split split = 0; split < LM_SPLITS; split++)
        add_split(summary, lm_split_name(split), &files, &records);
    LM_AUTO_FREE char *name = lm_format("%.200s", lm_tree_text(report, "name"));
    for (char *at = name; at && *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            *at = '_';
    const char *recipe = lm_tree_text(summary, "recipe");
    json_t *description = json_sprintf(
        "%lld samples from %lld panoramas, made by lightmill: %s%s. Splits are by scene.",
        lm_tree_integer(summary, "samples"), lm_tree_integer(summary, "sources"),
        *recipe ? recipe : "a mixture", *recipe ? " recipe" : "");
    return json_pack("{so ss ss ss so ss ss* so so so so}", "@context", context_json(), "@type",
                     "sc:Dataset", "conformsTo", "http://mlcommons.org/croissant/1.0", "name", name,
                     "description", description, "version", "1.0.0", "identifier",
                     json_string_value(json_object_get(summary, "plan")), "license",
                     distinct(collections, "licence", "unknown"), "creditText",
                     distinct(collections, "credit", NULL), "distribution", files, "recordSet",
                     records);
}

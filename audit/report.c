#include "audit/report.h"

#include "audit/census.h"
#include "audit/gallery.h"
#include "audit/tree.h"
#include "core/text.h"
#include "core/version.h"
#include "formats/json.h"
#include "splits/source.h"
#include "store/summary.h"

static json_t *folder_totals(const lm_catalogue *catalogue, lm_split split) {
    LM_AUTO_FREE bool *seen = lm_alloc_zeroed(catalogue->count, sizeof *seen);
    int sources = 0, scenes = 0;
    for (const lm_source *s = catalogue->sources; seen && s < catalogue->sources + catalogue->count;
         s++)
        if (split == LM_SPLITS || s->split == split) {
            sources++;
            scenes += !seen[s->scene];
            seen[s->scene] = true;
        }
    return seen ? json_pack("{si si si}", "samples", sources, "sources", sources, "scenes", scenes)
                : NULL;
}

static lm_status summarise(const lm_exhibit *exhibit, json_t **summary, lm_error *err) {
    if (!lm_exhibit_is_folder(exhibit)) {
        lm_status status = lm_corpus_summary(&exhibit->corpus, true, summary, err);
        json_object_del(*summary, "skipped");
        return status;
    }
    json_t *splits = json_object();
    for (lm_split split = 0; split < LM_SPLITS; split++)
        lm_tree_put(&splits, lm_split_name(split), folder_totals(&exhibit->catalogue, split));
    *summary = folder_totals(&exhibit->catalogue, LM_SPLITS);
    lm_tree_put(summary, "splits", splits);
    return *summary ? LM_OK : LM_FAIL_MEMORY(err);
}

static json_t *configs_json(const lm_exhibit *exhibit) {
    if (lm_exhibit_is_folder(exhibit))
        return json_pack("[O]", exhibit->config.resolved);
    json_t *configs = json_array();
    for (int i = 0; i < exhibit->corpus.member_count; i++)
        lm_tree_push(&configs, json_pack("O?", json_object_get(exhibit->corpus.members[i].manifest,
                                                               "config")));
    return configs;
}

/* Counts each input under its collection; one of none has a row with no name. */
static void credit(const json_t *inputs, const json_t *configs, json_t **rows) {
    for (size_t i = 0; i < json_array_size(inputs) && *rows; i++) {
        const json_t *input = json_array_get(inputs, i);
        const json_t *config = json_array_get(configs, lm_tree_integer(input, "member"));
        const char *name = lm_tree_text(input, "collection");
        const json_t *declared = json_object_get(json_object_get(config, "collections"), name);
        const char *licence = lm_tree_text(declared, "licence"),
                   *by = lm_tree_text(declared, "credit");
        LM_AUTO_FREE char *key = lm_format("%s\n%s\n%s", name, licence, by);
        if (!json_object_get(*rows, key))
            lm_tree_put(rows, key,
                        json_pack("{ss ss ss si}", "name", name, "licence", licence, "credit", by,
                                  "inputs", 0));
        json_t *count = json_object_get(json_object_get(*rows, key), "inputs");
        json_integer_set(count, json_integer_value(count) + 1);
    }
}

static json_t *datasheet_json(const lm_exhibit *exhibit) {
    json_auto_t *configs = configs_json(exhibit), *rows = json_object();
    credit(exhibit->sources, configs, &rows);
    credit(exhibit->subjects, configs, &rows);
    json_t *collections = rows ? json_array() : NULL, *row;
    const char *key;
    json_object_foreach(rows, key, row) {
        lm_tree_push(&collections, json_incref(row));
    }
    return json_pack("{sO so sO sO sO}", "configs", configs, "collections", collections, "sources",
                     exhibit->sources, "subjects", exhibit->subjects, "skipped", exhibit->skipped);
}

static json_t *name_json(const char *path) {
    LM_AUTO_FREE char *whole = realpath(path, NULL);
    LM_AUTO_FREE char *name = lm_source_text(lm_path_name(whole ? whole : path));
    return json_string(name);
}

static json_t *report_json(const lm_census *census, json_t *summary) {
    const lm_exhibit *exhibit = census->exhibit;
    json_t *findings = lm_findings_json(&census->findings, exhibit);
    int serious = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        serious += strcmp(lm_tree_text(json_array_get(findings, i), "severity"), "serious") == 0;
    const char *kind = lm_exhibit_is_folder(exhibit) ? "panoramas"
                       : exhibit->corpus.mixture     ? "mixture"
                                                     : "corpus";
    json_t *report =
        json_pack("{so ss ss sI si so sO so so}", "name", name_json(exhibit->request->path), "kind",
                  kind, "lightmill", LM_VERSION, "audited", (json_int_t)census->samples, "serious",
                  serious, "findings", findings, "summary", summary, "plots",
                  lm_census_plots(census), "datasheet", datasheet_json(exhibit));
    if (lm_exhibit_is_folder(exhibit))
        lm_tree_put(&report, "rejects", lm_rejects_json(exhibit));
    return report;
}

static lm_status check_output(const char *option, const char *path, const char *const *endings,
                              lm_error *err) {
    if (!path)
        return LM_OK;
    const char *const *ending = endings;
    while (*ending && !lm_text_ends_with(path, *ending))
        ending++;
    static const char *const taken[] = {"corpus.json", "plan.json", LM_MIX_FILE};
    for (size_t i = 0; i < LM_COUNT(taken); i++)
        if (strcmp(lm_path_name(path), taken[i]) == 0)
            return LM_FAIL(err, LM_BAD_USAGE, "%s: %s is a corpus's own file; choose another name",
                           option, path);
    if (!*ending)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: %s: give a name that ends in %s", option, path,
                       *endings);
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    return folder ? lm_folder_create(folder, err) : LM_FAIL_MEMORY(err);
}

/* Before the long work, and so that a slip of the hand replaces no data. */
static lm_status check_outputs(const lm_audit_request *r, lm_error *err) {
    LM_TRY(check_output("--out", r->page, (const char *[]){".html", ".htm", NULL}, err));
    LM_TRY(
        check_output("--croissant", r->croissant, (const char *[]){".json", ".jsonld", NULL}, err));
    if (r->rejects && strcmp(r->rejects, r->exhibit.path) == 0)
        return LM_FAIL(err, LM_BAD_USAGE, "--rejects: %s is the input; choose another name",
                       r->rejects);
    return check_output("--rejects", r->rejects, (const char *[]){".txt", ".tsv", ".csv", NULL},
                        err);
}

static lm_status write_files(const lm_audit_request *request, const lm_census *census,
                             const json_t *report, lm_error *err) {
    json_auto_t *tiles = NULL;
    if (request->page && !request->no_images)
        LM_TRY(lm_gallery_make(census->exhibit, &census->findings, &tiles, err));
    if (request->page)
        LM_TRY(lm_report_write_page(report, tiles, request->page, err));
    if (request->rejects)
        LM_TRY(lm_rejects_write(json_object_get(report, "rejects"), request->rejects, err));
    json_auto_t *croissant = request->croissant ? lm_report_croissant(report) : NULL;
    return request->croissant ? lm_json_write(request->croissant, croissant, err) : LM_OK;
}

static lm_status audit(const lm_audit_request *request, lm_exhibit *exhibit, lm_census *census,
                       json_t **report, lm_error *err) {
    bool folder = lm_exhibit_is_folder(exhibit);
    if (folder ? request->croissant : request->rejects)
        return LM_FAIL(
            err, LM_BAD_USAGE, "%s: %s", request->exhibit.path,
            folder ? "--croissant describes a corpus; make one with 'lightmill gen' first"
                   : "--rejects is for panoramas; audit the folder that this was made from");
    if (folder)
        LM_TRY(lm_rejects_find_copies(exhibit, err));
    json_auto_t *summary = NULL;
    LM_TRY(summarise(exhibit, &summary, err));
    LM_TRY(lm_census_take(exhibit, request->samples, census, err));
    LM_TRY(lm_census_judge_inputs(census, err));
    lm_census_compare_splits(census, summary);
    *report = report_json(census, summary);
    return *report ? write_files(request, census, *report, err) : LM_FAIL_MEMORY(err);
}

lm_status lm_audit(const lm_audit_request *request, json_t **report, lm_error *err) {
    LM_TRY(check_outputs(request, err));
    LM_AUTO(lm_exhibit) exhibit = {0};
    LM_TRY(lm_exhibit_open(&request->exhibit, &exhibit, err));
    LM_AUTO_FREE lm_census *census = lm_alloc_zeroed(1, sizeof *census);
    if (!census)
        return LM_FAIL_MEMORY(err);
    lm_status status = audit(request, &exhibit, census, report, err);
    lm_census_free(census);
    return status;
}

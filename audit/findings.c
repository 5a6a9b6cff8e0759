#include "audit/findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "audit/tree.h"
#include "core/letters.h"
#include "splits/source.h"

#define REMAKE "run 'lightmill verify' on the corpus, then the same 'lightmill gen' again"
#define EXCLUDE "leave them out with 'audit FOLDER --rejects FILE' and 'gen --exclude FILE'"

static const struct {
    const char *name;
    lm_severity severity;
    const char *unit, *title, *remedy;
} kinds[LM_FAULTS] = {
    {"unreadable", LM_SEVERITY_SERIOUS, "sample", "Missing or damaged data", REMAKE},
    {"non_finite", LM_SEVERITY_SERIOUS, "sample", "Non-finite values", REMAKE},
    {"scene_leak", LM_SEVERITY_SERIOUS, "source", "A scene is in two splits",
     "make the corpus again, with these files in one group"},
    {"subject_leak", LM_SEVERITY_SERIOUS, "subject", "A subject is in two splits",
     "make the corpus again, with one person named in these captures"},
    {"wrong_split", LM_SEVERITY_SERIOUS, "sample",
     "Samples leak a scene or subject of another split", REMAKE},
    {"duplicate", LM_SEVERITY_WARNING, "sample", "Duplicate samples",
     "let the pose vary, or take fewer samples from each source"},
    {"duplicate_id", LM_SEVERITY_SERIOUS, "sample", "Duplicate ids", REMAKE},
    {"black_view", LM_SEVERITY_WARNING, "sample", "Black views",
     "check the exposure and the pose, and look for black parts in the sources"},
    {"blown_view", LM_SEVERITY_WARNING, "sample", "Blown views", "lower the exposure"},
    {"empty_mask", LM_SEVERITY_SERIOUS, "sample", "Empty masks",
     "check the cameras, the mask files or the subjects' mattes"},
    {"skipped_file", LM_SEVERITY_NOTE, "file", "Files that cannot be used",
     "mend them, or " EXCLUDE},
    {"non_finite_source", LM_SEVERITY_WARNING, "source", "Sources with non-finite values",
     "gen fills these in and marks them in 'valid'; or " EXCLUDE},
    {"not_hdr", LM_SEVERITY_WARNING, "source", "Non-HDR sources",
     "use the HDR originals, or " EXCLUDE},
    {"clipped_sun", LM_SEVERITY_WARNING, "source", "Clipped suns or lamps",
     "their light is too weak and too soft; use unclipped files, or " EXCLUDE},
    {"source_too_small", LM_SEVERITY_WARNING, "source", "Sources too small for their views",
     "use larger files, or smaller or wider views"},
    {"splits_differ", LM_SEVERITY_NOTE, "comparison", "Splits whose distributions differ",
     "add scenes, or set splits.stratify"},
    {"duplicate_source", LM_SEVERITY_NOTE, "file", "Duplicate sources",
     "copies share a split, but give their scene more weight; " EXCLUDE},
    {"unchecked", LM_SEVERITY_NOTE, "check", "Checks that were left out",
     "audit the whole corpus, with its fingerprints.bin"},
};

const char *lm_fault_name(lm_fault fault) {
    return kinds[fault].name;
}

uint64_t lm_rank_of(int64_t number) {
    return lm_random_bits(&(lm_random){.counter = (uint64_t)number});
}

static bool precedes(uint64_t rank, lm_site site, const lm_case *other) {
    return rank != other->rank ? rank < other->rank : site.position < other->site.position;
}

void lm_findings_add(lm_findings *findings, lm_fault fault, uint64_t rank, lm_site site,
                     const char *format, ...) {
    LM_C_LOCALE;
    lm_finding *finding = &findings->items[fault];
    lm_case added = {rank, site};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added.detail, sizeof added.detail, format, arguments);
    va_end(arguments);
#pragma omp critical(lm_findings)
    {
        finding->count++;
        int at = finding->kept;
        for (; at > 0 && precedes(rank, site, &finding->cases[at - 1]); at--)
            if (at < LM_MOST_CASES)
                finding->cases[at] = finding->cases[at - 1];
        if (at < LM_MOST_CASES)
            finding->cases[at] = added;
        finding->kept = LM_MIN(finding->kept + 1, LM_MOST_CASES);
    }
}

void lm_findings_raise(lm_findings *findings, lm_fault fault, lm_severity severity) {
#pragma omp critical(lm_findings)
    findings->items[fault].severity = severity;
}

json_t *lm_site_json(lm_site site, const lm_exhibit *exhibit) {
    json_t *json = json_pack(
        "{ss* sO* sO*}", "split", site.split < LM_SPLITS ? lm_split_name(site.split) : NULL,
        "source", json_object_get(json_array_get(exhibit->sources, site.source), "path"), "subject",
        json_object_get(json_array_get(exhibit->subjects, site.subject), "path"));
    if (site.id >= 0 && !lm_exhibit_is_folder(exhibit))
        lm_tree_put(&json, "id", json_integer(site.id));
    if (site.position >= 0)
        lm_tree_put(&json, "position", json_integer(site.position));
    return json;
}

static json_t *cases_json(const lm_finding *finding, const lm_exhibit *exhibit) {
    json_t *list = json_array();
    for (const lm_case *c = finding->cases; c < finding->cases + finding->kept; c++) {
        LM_AUTO_FREE char *detail = lm_source_text(c->detail);
        json_t *json = lm_site_json(c->site, exhibit);
        lm_tree_put(&json, "detail", json_string(detail));
        lm_tree_push(&list, json);
    }
    return list;
}

json_t *lm_findings_json(const lm_findings *findings, const lm_exhibit *exhibit) {
    static const char *const severities[] = {"note", "warning", "serious"};
    json_t *list = json_array();
    for (int severity = LM_SEVERITY_SERIOUS; severity >= 0; severity--)
        for (lm_fault fault = 0; fault < LM_FAULTS; fault++) {
            const lm_finding *finding = &findings->items[fault];
            if (finding->count && (int)LM_MAX(finding->severity, kinds[fault].severity) == severity)
                lm_tree_push(&list,
                             json_pack("{ss ss ss sI ss ss so}", "kind", kinds[fault].name,
                                       "severity", severities[severity], "title",
                                       kinds[fault].title, "count", (json_int_t)finding->count,
                                       "unit", kinds[fault].unit, "remedy", kinds[fault].remedy,
                                       "cases", cases_json(finding, exhibit)));
        }
    return list;
}

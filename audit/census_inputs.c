/* What is wrong with sources and subjects. */
#include <inttypes.h>
#include <stdio.h>

#include "audit/census.h"
#include "audit/tree.h"
#include "core/letters.h"
#include "splits/fingerprint_file.h"
#include "splits/scenes_find.h"

/* A view is soft once a texel spans more than 2 of its pixels. */
#define MOST_MAGNIFICATION 2.02
/* Overcast skies, the flattest real light, peak at over 30 times their median. */
#define LEAST_RANGE 8
#define LARGEST_HALF 65504

typedef struct {
    lm_census *census;
    const lm_exhibit *exhibit;
    int count;
    lm_source *sources;
    lm_scenes scenes, copies;
    bool lacks_memory;
} court;

static void court_free(court *c) {
    free(c->sources);
    lm_scenes_free(&c->scenes);
    lm_scenes_free(&c->copies);
}

static json_t *entry_of(const court *c, int source) {
    return json_array_get(c->exhibit->sources, source);
}

static int member_of(const court *c, int source) {
    return (int)lm_tree_integer(entry_of(c, source), "member");
}

static void charge(court *c, int source, lm_fault fault, int rank, const char *detail) {
    lm_site site = c->census->sources[source].example;
    site.source = source;
    site.split = c->sources[source].split;
    lm_findings_add(&c->census->findings, fault, rank, site, "%s", detail);
    c->lacks_memory |= json_array_append_new(json_object_get(entry_of(c, source), "faults"),
                                             json_string(lm_fault_name(fault))) != 0;
}

#define CHARGE(c, source, fault, rank, ...)                                                        \
    do {                                                                                           \
        LM_C_LOCALE;                                                                               \
        char detail[512];                                                                          \
        snprintf(detail, sizeof detail, __VA_ARGS__);                                              \
        charge(c, source, fault, rank, detail);                                                    \
    } while (0)

static void judge_highlights(court *c, int i) {
    const lm_source *s = &c->sources[i];
    lm_highlights h = s->highlights;
    if (s->ldr)
        charge(c, i, LM_FAULT_NOT_HDR, i, "it holds integer codes");
    else if (h.peak < LEAST_RANGE * h.median)
        CHARGE(c, i, LM_FAULT_NOT_HDR, i, "its peak is only %.2g times its median",
               h.peak / h.median);
    else if (h.peak > 0.95 && h.peak < 1.01 && (h.clipped > 1 || h.peak < 100 * h.median))
        charge(c, i, LM_FAULT_NOT_HDR, i, "its values stop at 1");
    else if (h.peak == LARGEST_HALF)
        charge(c, i, LM_FAULT_CLIPPED, i, "its values stop at 65504, the largest half float");
    else if (h.clipped > 1)
        CHARGE(c, i, LM_FAULT_CLIPPED, i, "%" PRId64 " texels stop at %g", h.clipped, h.peak);
    /* What gen would refuse is serious. */
    if (s->ldr && lm_exhibit_is_folder(c->exhibit) && !c->exhibit->config.allow_ldr)
        lm_findings_raise(&c->census->findings, LM_FAULT_NOT_HDR, LM_SEVERITY_SERIOUS);
}

static void judge_source(court *c, int i) {
    const lm_source *s = &c->sources[i];
    if (s->recording)
        return;
    if (s->repairs.nan || s->repairs.infinite)
        CHARGE(c, i, LM_FAULT_NON_FINITE_SOURCE, i,
               "%" PRId64 " NaN and %" PRId64 " infinite texels", s->repairs.nan,
               s->repairs.infinite);
    judge_highlights(c, i);
    double circle = 2 * LM_PI * fmax(c->census->sources[i].focal_length, c->exhibit->focal_length);
    if (circle > MOST_MAGNIFICATION * s->size.width)
        CHARGE(c, i, LM_FAULT_TOO_SMALL, i,
               "at %d wide a texel spans %.1f pixels; the views need a width of %.0f",
               s->size.width, circle / s->size.width, ceil(circle / 2));
}

static lm_status parse_sources(court *c, lm_error *err) {
    c->sources = lm_alloc_zeroed(c->count, sizeof *c->sources);
    if (!c->sources)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < c->count; i++) {
        if (!lm_source_parse(entry_of(c, i), &c->sources[i]))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: source %d is damaged; run 'lightmill verify' on it",
                           c->exhibit->request->path, i);
        if (json_object_set_new(entry_of(c, i), "faults", json_array()))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

/* Why the sources cannot be compared by their looks, or NULL once they can. */
static const char *read_fingerprints(court *c) {
    const lm_corpus *corpus = &c->exhibit->corpus;
    for (int i = 0, first = 0; i < corpus->member_count; i++) {
        const json_t *manifest = corpus->members[i].manifest;
        const json_t *splits = json_object_get(json_object_get(manifest, "config"), "splits");
        if (json_array_size(json_object_get(json_object_get(splits, "blocks"), "frames")))
            return "the splits are blocks of a sequence";
        int count = (int)json_array_size(json_object_get(manifest, "sources"));
        lm_error ignored;
        if (lm_fingerprints_read(corpus->members[i].folder, c->sources + first, count, &ignored))
            return LM_FINGERPRINT_FILE " is missing or damaged";
        first += count;
    }
    return NULL;
}

/* Joins each source to the first that has the same key. */
static void join_by(court *c, json_t *firsts, const char *key, lm_join join) {
    const json_t *first = json_object_get(firsts, key);
    join.first = (int)json_integer_value(first);
    if (first)
        lm_scenes_join(&c->scenes, join);
    else
        c->lacks_memory |= json_object_set_new(firsts, key, json_integer(join.second)) != 0;
}

static lm_status find_scenes(court *c, lm_error *err) {
    const lm_exhibit *exhibit = c->exhibit;
    LM_TRY(lm_scenes_create(c->count, &c->scenes, err));
    LM_TRY(lm_scenes_create(c->count, &c->copies, err));
    const char *obstacle = read_fingerprints(c);
    lm_scene_search search = {NULL, exhibit->request->threads, exhibit->request->progress};
    if (obstacle)
        lm_findings_add(&c->census->findings, LM_FAULT_UNCHECKED, 1, LM_NO_SITE,
                        "altered copies of a scene were not looked for: %s", obstacle);
    else if (!lm_exhibit_is_folder(exhibit))
        LM_TRY(lm_scenes_find(c->sources, &search, &c->scenes, err));
    const lm_scenes *found =
        lm_exhibit_is_folder(exhibit) ? &exhibit->catalogue.joined : &c->scenes;
    for (const lm_join *join = found->joins; join < found->joins + found->join_count; join++)
        if (join->reason == LM_JOIN_COPY &&
            member_of(c, join->first) == member_of(c, join->second) &&
            LM_MAX(join->first, join->second) < c->count)
            lm_scenes_join(&c->copies, *join);
    json_auto_t *firsts = json_object();
    for (int i = 0; i < c->count; i++) {
        char scene[32];
        snprintf(scene, sizeof scene, "%d %d", member_of(c, i), c->sources[i].scene);
        join_by(c, firsts, scene, (lm_join){0, i, LM_JOIN_GROUP});
        join_by(c, firsts, lm_hash_format(c->sources[i].hash).text, (lm_join){0, i, LM_JOIN_COPY});
    }
    return LM_OK;
}

static bool is_better(const court *c, int a, int b) {
    size_t faults_a = json_array_size(json_object_get(entry_of(c, a), "faults"));
    size_t faults_b = json_array_size(json_object_get(entry_of(c, b), "faults"));
    const lm_source *first = &c->sources[a], *second = &c->sources[b];
    if (faults_a != faults_b)
        return faults_a < faults_b;
    if (first->size.width != second->size.width)
        return first->size.width > second->size.width;
    /* Negative values are the mark of lossy compression. */
    return first->repairs.negative < second->repairs.negative;
}

static lm_status judge_scenes(court *c, lm_error *err) {
    /* By a scene's root, plus one: a member in each split, and the best of a set of copies. */
    LM_AUTO_FREE int(*found)[LM_SPLITS + 1] = lm_alloc_zeroed(c->count, sizeof *found);
    if (!found)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < c->count; i++) {
        found[lm_scenes_root(&c->scenes, i)][c->sources[i].split] = i + 1;
        int *best = &found[lm_scenes_root(&c->copies, i)][LM_SPLITS];
        if (!*best || is_better(c, i, *best - 1))
            *best = i + 1;
    }
    for (int i = 0; i < c->count; i++) {
        int root = lm_scenes_root(&c->scenes, i), other = -1;
        for (lm_split split = 0; split < LM_SPLITS; split++)
            if (split != c->sources[i].split && found[root][split])
                other = found[root][split] - 1;
        int best = found[lm_scenes_root(&c->copies, i)][LM_SPLITS] - 1;
        if (other >= 0)
            CHARGE(c, i, LM_FAULT_SCENE_LEAK, root, "the same scene as %.400s in %s",
                   c->sources[other].path, lm_split_name(c->sources[other].split));
        else if (best != i)
            CHARGE(c, i, LM_FAULT_COPY, best, "a copy of %.400s", c->sources[best].path);
    }
    return LM_OK;
}

/* Subjects are one person by their hash, or their member's word. */
static void judge_subjects(court *c) {
    json_auto_t *seen = json_object(); /* by key and split, a subject's entry */
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < (int)json_array_size(c->exhibit->subjects); i++) {
            json_t *subject = json_array_get(c->exhibit->subjects, i), *other = NULL;
            for (int k = 0; k < 2 * LM_SPLITS; k++) {
                const char *split = lm_split_name(k / 2);
                char key[96];
                if (k % 2)
                    snprintf(key, sizeof key, "%s %.32s", split, lm_tree_text(subject, "hash"));
                else
                    snprintf(key, sizeof key, "%s %lld %lld", split,
                             lm_tree_integer(subject, "member"),
                             lm_tree_integer(subject, "person"));
                if (strcmp(split, lm_tree_text(subject, "split")) == 0)
                    c->lacks_memory |= json_object_set_nocheck(seen, key, subject) != 0;
                else if (json_object_get(seen, key))
                    other = json_object_get(seen, key);
            }
            lm_site site = c->census->subjects[i].example;
            site.subject = i;
            if (pass && other)
                lm_findings_add(&c->census->findings, LM_FAULT_SUBJECT_LEAK,
                                LM_MIN(i, lm_tree_integer(other, "number")), site,
                                "the same person as %s in %s", lm_tree_text(other, "path"),
                                lm_tree_text(other, "split"));
        }
}

lm_status lm_census_judge_inputs(lm_census *census, lm_error *err) {
    const lm_exhibit *exhibit = census->exhibit;
    LM_AUTO(court) c = {census, exhibit, (int)json_array_size(exhibit->sources)};
    LM_TRY(parse_sources(&c, err));
    for (int i = 0; i < c.count; i++)
        judge_source(&c, i);
    LM_TRY(find_scenes(&c, err));
    LM_TRY(judge_scenes(&c, err));
    judge_subjects(&c);
    for (size_t i = 0; i < json_array_size(exhibit->skipped); i++) {
        const json_t *file = json_array_get(exhibit->skipped, i);
        bool copy = json_object_get(file, "copy");
        lm_findings_add(&census->findings, copy ? LM_FAULT_COPY : LM_FAULT_SKIPPED, c.count + i,
                        LM_NO_SITE, "%s: %s", lm_tree_text(file, "path"),
                        lm_tree_text(file, "reason"));
    }
    if (lm_exhibit_is_folder(exhibit)) {
        lm_findings_raise(&census->findings, LM_FAULT_SKIPPED, LM_SEVERITY_SERIOUS);
        lm_findings_raise(&census->findings, LM_FAULT_NON_FINITE_SOURCE, LM_SEVERITY_SERIOUS);
    }
    return c.lacks_memory ? LM_FAIL_MEMORY(err) : LM_OK;
}

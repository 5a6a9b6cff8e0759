/* Whether the members of a mixture agree on the split of every scene and person. */
#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "splits/names.h"
#include "splits/overlap.h"
#include "splits/roll.h"
#include "store/mix.h"

/* A source or a subject. */
typedef struct {
    const char *folder, *path, *split;
} witness;

static void add_crossing(lm_roll *roll, witness a, witness b, const char *reason) {
    char first[600], second[600];
    snprintf(first, sizeof first, "%s, in %s of %s", a.path, a.split, a.folder);
    snprintf(second, sizeof second, "%s, in %s of %s (%s)", b.path, b.split, b.folder, reason);
    lm_roll_add(roll, first, "the same as ", second);
}

static lm_status refuse(const lm_roll *roll, const char *one, const char *many, lm_error *err) {
    if (!roll->count)
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA,
                   "%d %s would cross splits; make the corpora from the same inputs with the same "
                   "split settings, or pin their splits to the same lists:%s",
                   roll->count, roll->count == 1 ? one : many, roll->text);
}

static witness source_witness(const lm_corpus *mixture, const lm_overlap *overlap, int source) {
    return (witness){mixture->members[overlap->sets[source]].folder, overlap->sources[source].path,
                     lm_split_name(overlap->sources[source].split)};
}

static lm_status check_scenes(const lm_corpus *mixture, const lm_scene_search *search, int *shared,
                              lm_error *err) {
    LM_AUTO(lm_overlap) overlap = {0};
    for (int i = 0; i < mixture->member_count; i++)
        LM_TRY(lm_overlap_add_corpus(&overlap, mixture->members[i].folder,
                                     json_object_get(mixture->members[i].manifest, "sources"),
                                     err));
    LM_TRY(lm_overlap_find(&overlap, search, err));
    *shared = overlap.shared_count;
    lm_roll roll = {0};
    for (int i = 0; i < overlap.shared_count; i++) {
        const lm_shared_scene *scene = &overlap.shared[i];
        if (scene->crosses)
            add_crossing(&roll, source_witness(mixture, &overlap, scene->first),
                         source_witness(mixture, &overlap, scene->second),
                         lm_join_name(scene->link.reason));
    }
    return refuse(&roll, "scene", "scenes", err);
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

typedef struct {
    const lm_corpus *mixture;
    json_t *firsts; /* by mark, the [member, subject] that bore it first */
    lm_roll roll;
} census;

/* A member keeps each of its own people in one split, so a person who crosses has two captures that
 * share a mark and differ in split. */
static lm_status check_mark(census *all, int member, json_t *subject, const char *kind,
                            const char *mark, bool *crosses, lm_error *err) {
    if (*crosses || !mark || !*mark)
        return LM_OK;
    LM_AUTO_FREE char *key = lm_format("%s %s", kind, mark);
    if (!key)
        return LM_FAIL_MEMORY(err);
    lm_letters_fold(key);
    const json_t *first = json_object_get(all->firsts, key);
    if (!first)
        return json_object_set_new(all->firsts, key, json_pack("[iO]", member, subject))
                   ? LM_FAIL_MEMORY(err)
                   : LM_OK;
    const lm_corpus_member *members = all->mixture->members;
    const json_t *other = json_array_get(first, 1);
    witness a = {members[json_integer_value(json_array_get(first, 0))].folder,
                 text_at(other, "path"), text_at(other, "split")};
    witness b = {members[member].folder, text_at(subject, "path"), text_at(subject, "split")};
    if ((*crosses = a.folder != b.folder && strcmp(a.split, b.split) != 0))
        add_crossing(&all->roll, a, b, kind);
    return LM_OK;
}

static lm_status check_subject(census *all, int member, json_t *subject, lm_error *err) {
    bool crosses = false;
    LM_TRY(check_mark(all, member, subject, "copy", text_at(subject, "hash"), &crosses, err));
    LM_TRY(check_mark(all, member, subject, "person", text_at(subject, "name"), &crosses, err));
    const json_t *groups = json_object_get(subject, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++)
        LM_TRY(check_mark(all, member, subject, "group",
                          json_string_value(json_array_get(groups, i)), &crosses, err));
    return LM_OK;
}

static lm_status check_people(const lm_corpus *mixture, lm_error *err) {
    json_auto_t *firsts = json_object();
    census all = {mixture, firsts};
    for (int member = 0; member < mixture->member_count; member++) {
        const json_t *subjects = json_object_get(mixture->members[member].manifest, "subjects");
        for (size_t i = 0; i < json_array_size(subjects); i++)
            LM_TRY(check_subject(&all, member, json_array_get(subjects, i), err));
    }
    return refuse(&all.roll, "subject", "subjects", err);
}

lm_status lm_mix_check_splits(const lm_corpus *mixture, int threads, const lm_progress *progress,
                              int *shared, lm_error *err) {
    LM_TRY(check_people(mixture, err));
    lm_scene_search search = {.threads = threads, .progress = progress};
    return check_scenes(mixture, &search, shared, err);
}

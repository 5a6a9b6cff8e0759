#include "gen/subjects_split.h"

#include "splits/placing.h"

const char *lm_subject_name(const lm_subject *subject) {
    for (int i = 0; i < subject->pack.count; i++)
        if (*subject->pack.views[i].view.person)
            return subject->pack.views[i].view.person;
    return NULL;
}

typedef struct {
    int count, fixed;
} census;

static lm_status reconcile(const lm_placing *people, lm_split split, lm_error *err) {
    lm_source *sources = people->catalogue->sources, *last = sources + people->catalogue->count;
    lm_member *members = people->members, *end = members + people->count;
    census scenes = {0}, subjects = {0};
    for (const lm_source *source = sources; source < last; source++)
        if (source->split == split)
            scenes.count++, scenes.fixed += source->fixed;
    for (const lm_member *member = members; member < end; member++)
        if (member->split == split && member->index >= 0)
            subjects.count++, subjects.fixed += member->fixed;
    if (scenes.count && subjects.count)
        return LM_OK;
    if (scenes.fixed || (scenes.count && split == LM_TRAIN))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has panoramas but no subject to show in them; add subjects, or pin one "
                       "with splits.subjects.%s_list",
                       lm_split_name(split), lm_split_name(split));
    for (lm_source *source = sources; source < last; source++)
        if (source->split == split)
            source->split = LM_TRAIN;
    for (lm_member *member = members; member < end; member++)
        if (member->split == split && !member->fixed)
            member->split = LM_TRAIN;
    return LM_OK;
}

static void describe(const lm_member *member, lm_subject *subject) {
    const lm_label *label = member->label;
    subject->person = member->group;
    subject->split = member->split;
    subject->collection = label->collection ? label->collection->name : NULL;
    subject->groups = label->groups;
    subject->tags = label->tags;
    if (member->record) {
        subject->collection = json_string_value(json_object_get(member->record, "collection"));
        subject->groups = json_object_get(member->record, "groups");
        subject->tags = json_object_get(member->record, "tags");
    }
}

lm_status lm_subjects_split(lm_subjects *subjects, lm_catalogue *catalogue, lm_error *err) {
    int count = subjects->count;
    LM_AUTO(lm_scenes) joined = {0};
    LM_TRY(lm_scenes_create(count, &joined, err));
    LM_AUTO_FREE lm_member *members = lm_alloc(count, sizeof *members);
    LM_AUTO_FREE lm_subject *all = lm_alloc(count, sizeof *all);
    if (!members || !all)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++) {
        all[i] = subjects->items[i];
        members[i] = (lm_member){all[i].path, all[i].hash, &subjects->rules.labels[all[i].input],
                                 lm_subject_name(&all[i])};
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; all[i].file && j < i; j++)
            if (lm_forms_match(&all[j].form, &all[i].form))
                lm_scenes_join(&joined, (lm_join){j, i, LM_JOIN_COPY});
    lm_placing placing = {catalogue, &subjects->rules, &joined, members, count};
    LM_TRY(lm_place(&placing, err));
    LM_TRY(reconcile(&placing, LM_TEST, err));
    LM_TRY(reconcile(&placing, LM_VAL, err));
    LM_TRY(reconcile(&placing, LM_TRAIN, err));
    for (int i = 0; i < count; i++) {
        describe(&members[i], &all[i]);
        if (members[i].index >= 0)
            subjects->items[members[i].index] = all[i];
        else
            lm_subject_free(&all[i]);
    }
    subjects->count = placing.kept;
    subjects->people = placing.groups;
    return LM_OK;
}

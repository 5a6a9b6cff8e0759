#include "splits/settle.h"

#include "splits/placing.h"

static void describe(const lm_member *member, lm_source *source) {
    const lm_label *label = member->label;
    source->scene = member->group;
    source->split = member->split;
    source->fixed = member->fixed;
    source->weight = label->collection ? label->collection->weight : 1;
    source->collection = label->collection ? label->collection->name : NULL;
    source->groups = label->groups;
    source->tags = label->tags;
    /* Shards repeat what the earlier plan said. */
    if (member->record) {
        lm_hash_parse(json_string_value(json_object_get(member->record, "companion")),
                      &source->companion);
        source->weight = json_number_value(json_object_get(member->record, "weight"));
        source->collection = json_string_value(json_object_get(member->record, "collection"));
        source->groups = json_object_get(member->record, "groups");
        source->tags = json_object_get(member->record, "tags");
    }
}

static lm_status follow_joins(const lm_placing *placing, lm_error *err) {
    lm_scenes old = *placing->joined, joined;
    LM_TRY(lm_scenes_create(placing->kept, &joined, err));
    for (const lm_join *join = old.joins; join < old.joins + old.join_count; join++) {
        const lm_member *a = &placing->members[join->first], *b = &placing->members[join->second];
        if (a->index >= 0 && b->index >= 0 && a->group == b->group)
            lm_scenes_join(&joined, (lm_join){a->index, b->index, join->reason});
    }
    lm_scenes_free(&old);
    *placing->joined = joined;
    return LM_OK;
}

lm_status lm_catalogue_settle(lm_catalogue *catalogue, lm_error *err) {
    int count = catalogue->count;
    bool measured = lm_rules_stratify_by(&catalogue->rules, "lighting");
    LM_AUTO_FREE lm_member *members = lm_alloc(count, sizeof *members);
    if (!members)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++) {
        const lm_source *source = &catalogue->sources[i];
        members[i] =
            (lm_member){source->path, source->hash, &catalogue->rules.labels[source->input]};
        if (measured) {
            LM_TRY(lm_lighting_tag(source->lighting, &members[i].label->tags, err));
            LM_TRY(lm_lighting_tag(source->lighting, &members[i].label->strata, err));
        }
    }
    lm_placing placing = {catalogue, &catalogue->rules, &catalogue->joined, members, count};
    LM_TRY(lm_place(&placing, err));
    LM_TRY(follow_joins(&placing, err));
    lm_source *kept = lm_alloc(placing.kept, sizeof *kept);
    if (!kept)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++) {
        describe(&members[i], &catalogue->sources[i]);
        if (members[i].index >= 0)
            kept[members[i].index] = catalogue->sources[i];
        else
            free(catalogue->sources[i].file);
    }
    free(catalogue->sources);
    catalogue->sources = kept;
    catalogue->count = placing.kept;
    catalogue->scenes = placing.groups;
    return LM_OK;
}

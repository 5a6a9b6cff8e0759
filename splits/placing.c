#include "splits/placing.h"

#include <stdio.h>

#include "core/geometry.h"
#include "splits/assign.h"
#include "splits/blocks.h"
#include "splits/placing_steps.h"
#include "splits/roll.h"

static const char *text_of(const json_t *record, const char *key) {
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

static int recorded_group(const lm_placing *p, const lm_member *member) {
    return (int)json_integer_value(json_object_get(member->record, group_noun(p)));
}

static lm_status recall(lm_placing *p, lm_error *err) {
    const json_t *records = json_object_get(p->catalogue->request.placed,
                                            p->rules->scope.subjects ? "subjects" : "sources");
    json_auto_t *by_hash = json_object();
    for (int i = 0; records && i < p->count; i++)
        if (json_object_set_new(by_hash, lm_hash_format(p->members[i].hash).text, json_integer(i)))
            return LM_FAIL_MEMORY(err);
    for (; p->kept < (int)json_array_size(records); p->kept++) {
        const json_t *record = json_array_get(records, p->kept);
        const json_t *found = json_object_get(by_hash, text_of(record, "hash"));
        lm_member *member = &p->members[json_integer_value(found)];
        if (!found || member->record)
            return LM_FAIL(err, LM_BAD_DATA,
                           "the corpus's %s %s is missing or has changed; to extend a corpus, give "
                           "its old inputs as well as the new",
                           p->rules->noun, text_of(record, "path"));
        member->record = record;
        member->index = p->kept;
        member->fixed = true;
        lm_split_parse(text_of(record, "split"), &member->split);
    }
    return LM_OK;
}

static lm_status join_groups(lm_placing *p, lm_error *err) {
    json_auto_t *named = json_object();
    json_auto_t *numbered = json_object();
    for (int i = 0; i < p->count; i++) {
        const lm_member *member = &p->members[i];
        json_auto_t *groups = NULL;
        LM_TRY(member->person ? lm_label_add(&groups, "person", member->person, err) : LM_OK);
        LM_TRY(lm_label_add_all(&groups, json_object_get(member->record, "groups"), err));
        LM_TRY(lm_label_add_all(&groups, member->label->groups, err));
        LM_TRY(lm_scenes_join_by_keys(p->joined, named, groups, i, err));
        char number[16];
        snprintf(number, sizeof number, "%d", recorded_group(p, member));
        LM_TRY(member->record ? lm_scenes_join_by_key(p->joined, numbered, number, i, err) : LM_OK);
    }
    LM_AUTO_FREE int *numbers = lm_alloc(p->count, sizeof *numbers);
    if (!numbers)
        return LM_FAIL_MEMORY(err);
    p->groups = lm_scenes_number(p->joined, numbers);
    for (int i = 0; i < p->count; i++)
        p->members[i].group = numbers[i];
    return LM_OK;
}

/* Gives every split that anything is pinned to. */
static unsigned gather(const lm_placing *p, demands *all) {
    unsigned pinned = 0;
    for (int i = p->count - 1; i >= 0; i--) {
        const lm_member *member = &p->members[i];
        if (member->fixed && member->split != LM_GAP)
            all[member->group].fixed[member->split] = member;
        for (int split = 0; split < LM_SPLITS; split++)
            if (member->label->pins >> split & 1)
                all[member->group].pinned[split] = member;
        all[member->group].grown |= !member->record;
        pinned |= member->label->pins;
    }
    return pinned;
}

typedef struct {
    lm_group *items;
    int count;
} group_list;

static void group_list_free(group_list *list) {
    for (int i = 0; i < list->count; i++)
        json_decref(list->items[i].strata);
    free(list->items);
}

static lm_status enlist(const lm_rules *rules, const lm_member *member, demands *d,
                        group_list *list, lm_error *err) {
    if (!d->slot) {
        unsigned splits = splits_of(d->fixed) ? splits_of(d->fixed) : splits_of(d->pinned);
        list->items[list->count] = (lm_group){member->hash, NULL, splits != 0, highest(splits)};
        d->slot = ++list->count;
    }
    lm_group *group = &list->items[d->slot - 1];
    if (lm_hash_compare(member->hash, group->hash) < 0)
        group->hash = member->hash;
    const lm_collection *collection = member->label->collection;
    if (collection && lm_rules_stratify_by(rules, "collection"))
        LM_TRY(lm_label_add(&group->strata, "collection", collection->name, err));
    return lm_label_add_all(&group->strata, member->label->strata, err);
}

static lm_status share(const lm_placing *p, demands *groups, unsigned pinned, lm_error *err) {
    LM_AUTO(group_list) list = {lm_alloc(p->groups, sizeof(lm_group))};
    if (!list.items)
        return LM_FAIL_MEMORY(err);
    for (const lm_member *member = p->members; member < p->members + p->count; member++)
        if (member->index != SET_ASIDE)
            LM_TRY(enlist(p->rules, member, &groups[member->group], &list, err));
    unsigned closed = p->rules->settings->unlisted == LM_UNLISTED_FILL ? 0 : pinned;
    LM_TRY(lm_splits_share(p->rules->scope.splits, closed, list.items, list.count, err));
    lm_roll followers = {0};
    for (lm_member *member = p->members; member < p->members + p->count; member++) {
        if (member->index == SET_ASIDE || member->fixed)
            continue;
        const demands *d = &groups[member->group];
        member->split = list.items[d->slot - 1].split;
        member->fixed = list.items[d->slot - 1].fixed;
        if (member->split != LM_TRAIN && d->pinned[member->split] && !member->label->pins)
            lm_roll_add(&followers, member->path, "with ", d->pinned[member->split]->path);
    }
    if (followers.count)
        lm_progress_note(p->rules->scope.progress,
                         "%d unlisted %s%s held out with a pinned one of the same %s:%s",
                         followers.count, p->rules->noun, followers.count == 1 ? " is" : "s are",
                         group_noun(p), followers.text);
    return LM_OK;
}

/* A group that an earlier plan knew keeps its number, even if it is now one with another. */
static void renumber(lm_placing *p, demands *groups) {
    p->groups = 0;
    for (lm_member *member = p->members; member < p->members + p->count; member++) {
        if (!member->record)
            continue;
        int *number = &groups[member->group].number;
        member->group = recorded_group(p, member);
        *number = *number ? *number : member->group + 1;
        p->groups = LM_MAX(p->groups, member->group + 1);
    }
    for (lm_member *member = p->members; member < p->members + p->count; member++) {
        if (member->record || member->index == SET_ASIDE)
            continue;
        int *number = &groups[member->group].number;
        *number = *number ? *number : ++p->groups;
        member->group = *number - 1;
        member->index = p->kept++;
    }
}

lm_status lm_place(lm_placing *p, lm_error *err) {
    LM_TRY(recall(p, err));
    LM_TRY(join_groups(p, err));
    LM_TRY(lm_place_blocks(p, err));
    LM_AUTO_FREE demands *groups = lm_alloc_zeroed(p->groups, sizeof *groups);
    if (!groups)
        return LM_FAIL_MEMORY(err);
    unsigned pinned = gather(p, groups);
    LM_TRY(lm_place_judge(p, groups, pinned, err));
    LM_TRY(share(p, groups, pinned, err));
    renumber(p, groups);
    return LM_OK;
}

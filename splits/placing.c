#include "splits/placing.h"

#include <stdio.h>
#include <string.h>

#include "core/geometry.h"
#include "splits/assign.h"
#include "splits/blocks.h"
#include "splits/roll.h"
#include "splits/source.h"

enum { SET_ASIDE = -1 };

/* What a group's members demand: for each split, one that is fixed there, and one pinned to it. */
typedef struct {
    const lm_member *fixed[LM_SPLITS], *pinned[LM_SPLITS];
    bool grown; /* it has a member that no earlier plan placed */
    int slot;   /* among the groups that keep a member, from 1 */
    int number; /* from 1 */
} demands;

static const char *group_noun(const lm_placing *p) {
    return p->rules->scope.subjects ? "person" : "scene";
}

static const char *text_of(const json_t *record, const char *key) {
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

static int recorded_group(const lm_placing *p, const lm_member *member) {
    return (int)json_integer_value(json_object_get(member->record, group_noun(p)));
}

/* Gives the first member that had this key, or else -1. */
static lm_status meet(json_t *firsts, const char *key, int member, int *first, lm_error *err) {
    const json_t *known = json_object_get(firsts, key);
    *first = known ? (int)json_integer_value(known) : -1;
    return known || !json_object_set_new(firsts, key, json_integer(member)) ? LM_OK
                                                                            : LM_FAIL_MEMORY(err);
}

static lm_status recall(lm_placing *p, lm_error *err) {
    const json_t *records = json_object_get(p->catalogue->request.placed,
                                            p->rules->scope.subjects ? "subjects" : "sources");
    json_auto_t *by_hash = json_object();
    for (int i = 0, same; records && i < p->count; i++)
        LM_TRY(meet(by_hash, lm_hash_format(p->members[i].hash).text, i, &same, err));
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
        while (member->split < LM_TEST &&
               strcmp(lm_split_name(member->split), text_of(record, "split")) != 0)
            member->split++;
    }
    return LM_OK;
}

static lm_status join_by(const lm_placing *p, json_t *firsts, const json_t *keys, int member,
                         lm_error *err) {
    for (size_t i = 0; i < json_array_size(keys); i++) {
        int first;
        LM_TRY(meet(firsts, json_string_value(json_array_get(keys, i)), member, &first, err));
        if (first >= 0)
            lm_scenes_join(p->joined, (lm_join){first, member, LM_JOIN_GROUP});
    }
    return LM_OK;
}

static lm_status join_groups(lm_placing *p, lm_error *err) {
    json_auto_t *firsts = json_object();
    for (int i = 0; i < p->count; i++) {
        const lm_member *member = &p->members[i];
        json_auto_t *others = NULL;
        LM_TRY(member->person ? lm_label_add(&others, "person", member->person, err) : LM_OK);
        LM_TRY(lm_label_add_all(&others, json_object_get(member->record, "groups"), err));
        char number[16];
        snprintf(number, sizeof number, "%d", recorded_group(p, member));
        /* No cell of a table starts with a blank. */
        LM_TRY(member->record ? lm_label_add(&others, " ", number, err) : LM_OK);
        LM_TRY(join_by(p, firsts, member->label->groups, i, err));
        LM_TRY(join_by(p, firsts, others, i, err));
    }
    LM_AUTO_FREE int *numbers = lm_alloc(p->count, sizeof *numbers);
    if (!numbers)
        return LM_FAIL_MEMORY(err);
    p->groups = lm_scenes_number(p->joined, numbers);
    for (int i = 0; i < p->count; i++)
        p->members[i].group = numbers[i];
    return LM_OK;
}

/* Test has the last word: it is what results are compared on. */
static lm_split highest(unsigned splits) {
    return splits >> LM_TEST & 1 ? LM_TEST : splits >> LM_VAL & 1 ? LM_VAL : LM_TRAIN;
}

static lm_split lowest(unsigned splits) {
    return splits & 1 ? LM_TRAIN : splits >> LM_VAL & 1 ? LM_VAL : LM_TEST;
}

static unsigned splits_of(const lm_member *const *members) {
    unsigned splits = 0;
    for (int split = 0; split < LM_SPLITS; split++)
        splits |= (members[split] != NULL) << split;
    return splits;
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

/* Each of these says in `why` what stands against a member, and gives whether anything does. */

static bool is_in_gap(const lm_member *member, lm_error *why) {
    if (member->split == LM_GAP)
        lm_error_set(why, member->label->frame
                              ? "it lies in the gap between two blocks"
                              : "its scene is cut into blocks, and it is no frame");
    return member->split == LM_GAP;
}

static bool is_bridge(const lm_placing *p, const demands *d, lm_error *why) {
    lm_split low = lowest(splits_of(d->fixed)), high = highest(splits_of(d->fixed));
    if (low < high)
        lm_error_set(why, "its %s would bridge %s in %s and %s in %s", group_noun(p),
                     d->fixed[low]->path, lm_split_name(low), d->fixed[high]->path,
                     lm_split_name(high));
    return low < high;
}

static bool is_mispinned(const lm_placing *p, const lm_member *member, const demands *d,
                         lm_error *why) {
    unsigned pins = member->label->pins, fixed = splits_of(d->fixed);
    lm_split split = member->fixed ? member->split : highest(fixed ? fixed : splits_of(d->pinned));
    bool twice = pins & (pins - 1) && p->rules->settings->conflicts == LM_CONFLICT_REFUSE;
    if (twice)
        lm_error_set(why, "it is pinned to both %s and %s", lm_split_name(lowest(pins)),
                     lm_split_name(highest(pins)));
    else if (!pins || highest(pins) == split)
        return false;
    else if (member->fixed)
        lm_error_set(why, "it is pinned to %s, but %s has it in %s", lm_split_name(highest(pins)),
                     member->record ? "the corpus" : "its block", lm_split_name(split));
    else
        lm_error_set(why, "it is pinned to %s, but is of one %s with %s in %s",
                     lm_split_name(highest(pins)), group_noun(p),
                     (fixed ? d->fixed : d->pinned)[split]->path, lm_split_name(split));
    return true;
}

static bool is_unlisted(const lm_placing *p, const lm_member *member, unsigned pinned,
                        lm_error *why) {
    bool unlisted = pinned && !member->label->pins && !member->fixed &&
                    p->rules->settings->unlisted == LM_UNLISTED_ASIDE;
    if (unlisted)
        lm_error_set(why, "it is in no list");
    return unlisted;
}

typedef struct {
    lm_roll aside, refused, immovable, parted;
} verdicts;

static lm_status judge(const lm_placing *p, lm_member *member, const demands *d, unsigned pinned,
                       verdicts *all, lm_error *err) {
    lm_error why;
    if (member->record) {
        if (is_mispinned(p, member, d, &why))
            lm_roll_add(&all->immovable, member->path, why.message, "");
        return LM_OK;
    }
    if (!is_in_gap(member, &why) && !is_bridge(p, d, &why) &&
        !is_unlisted(p, member, pinned, &why)) {
        if (!is_mispinned(p, member, d, &why))
            return LM_OK;
        /* What a corpus already holds is no mistake in the user's lists. */
        const lm_member *holder = d->fixed[highest(splits_of(d->fixed))];
        if (p->rules->settings->conflicts == LM_CONFLICT_REFUSE && !(holder && holder->record))
            lm_roll_add(&all->refused, member->path, why.message, "");
    }
    member->index = SET_ASIDE;
    lm_roll_add(&all->aside, member->path, why.message, "");
    LM_AUTO_FREE char *reason = lm_source_text(why.message);
    return reason ? lm_catalogue_skip(p->catalogue, member->path, reason, err)
                  : LM_FAIL_MEMORY(err);
}

static lm_status judge_all(const lm_placing *p, const demands *groups, unsigned pinned,
                           lm_error *err) {
    verdicts all = {0};
    const lm_rules *rules = p->rules;
    for (lm_member *member = p->members; member < p->members + p->count; member++)
        LM_TRY(judge(p, member, &groups[member->group], pinned, &all, err));
    if (all.immovable.count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s never moves to another split; correct the pins, or make a new corpus:%s",
                       rules->scope.subjects ? "a corpus's subject" : "a corpus's panorama",
                       all.immovable.text);
    if (all.refused.count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%d pin%s would put a %s in two splits; correct the lists, or set "
                       "%s.conflicts to set_aside, which keeps the side that is held out:%s",
                       all.refused.count, lm_plural(all.refused.count), group_noun(p), rules->key,
                       all.refused.text);
    if (all.aside.count == p->count)
        return LM_FAIL(err, LM_BAD_DATA, "the rules leave no %s; loosen them:%s", rules->noun,
                       all.aside.text);
    if (all.aside.count)
        lm_progress_note(rules->scope.progress, "set aside %d %s%s:%s", all.aside.count,
                         rules->noun, lm_plural(all.aside.count), all.aside.text);
    return LM_OK;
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

/* Only a rule that was not there at the start can show this, and no extension can mend it. */
static void note_old_leaks(const lm_placing *p, const demands *groups) {
    lm_roll leaks = {0};
    for (const demands *d = groups; d < groups + p->groups; d++) {
        lm_split low = lowest(splits_of(d->fixed)), high = highest(splits_of(d->fixed));
        if (!d->grown && low < high)
            lm_roll_add(&leaks, d->fixed[high]->path, "with ", d->fixed[low]->path);
    }
    if (leaks.count)
        lm_progress_note(p->rules->scope.progress,
                         "by these rules the corpus already has a %s in two splits, which only a "
                         "new corpus can mend:%s",
                         group_noun(p), leaks.text);
}

lm_status lm_place(lm_placing *p, lm_error *err) {
    LM_TRY(recall(p, err));
    LM_TRY(join_groups(p, err));
    LM_TRY(lm_place_blocks(p, err));
    LM_AUTO_FREE demands *groups = lm_alloc_zeroed(p->groups, sizeof *groups);
    if (!groups)
        return LM_FAIL_MEMORY(err);
    unsigned pinned = gather(p, groups);
    LM_TRY(judge_all(p, groups, pinned, err));
    LM_TRY(share(p, groups, pinned, err));
    note_old_leaks(p, groups);
    renumber(p, groups);
    return LM_OK;
}

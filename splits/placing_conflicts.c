/* Which members cannot stay, and why, in the user's terms. */
#include "splits/blocks.h"
#include "splits/placing_steps.h"
#include "splits/roll.h"
#include "splits/source.h"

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

lm_status lm_place_judge(const lm_placing *p, const demands *groups, unsigned pinned,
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
    note_old_leaks(p, groups);
    return LM_OK;
}

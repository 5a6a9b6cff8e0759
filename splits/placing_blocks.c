/* Numbered files as sequences: those whose paths differ only in the last number of their names. */
#include <ctype.h>
#include <string.h>

#include "core/geometry.h"
#include "core/letters.h"
#include "splits/blocks.h"
#include "splits/names.h"
#include "splits/placing_steps.h"

enum { MOST_DIGITS = 18 };

typedef struct {
    lm_member *member;
    int start, end, stem; /* of the number, and of the path less its extension */
    int64_t number;
} frame;

static lm_status parse_frame(lm_member *member, frame *f, lm_error *err) {
    const char *path = member->path;
    int name = (int)(lm_path_name(path) - path), stem = (int)lm_names_stem(path), end = stem;
    while (end > name && !isdigit((unsigned char)path[end - 1]))
        end--;
    int start = end;
    while (start > name && isdigit((unsigned char)path[start - 1]))
        start--;
    if (start == end || end - start > MOST_DIGITS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no frame number of up to %d digits in its name; number it, or leave it "
                       "out of splits.blocks.frames",
                       path, MOST_DIGITS);
    *f = (frame){member, start, end, stem, strtoll(path + start, NULL, 10)};
    return LM_OK;
}

static int by_sequence(const frame *a, const frame *b) {
    int order =
        a->start != b->start ? a->start - b->start : (a->stem - a->end) - (b->stem - b->end);
    order = order ? order : lm_case_order_n(a->member->path, b->member->path, a->start);
    return order ? order
                 : lm_case_order_n(a->member->path + a->end, b->member->path + b->end,
                                   a->stem - a->end);
}

/* Of twins, one that is placed comes first, so that the others find its block. */
static int by_time(const void *first, const void *second) {
    const frame *a = first, *b = second;
    int order = by_sequence(a, b);
    order = order ? order : (a->number > b->number) - (a->number < b->number);
    return order ? order : !a->member->record - !b->member->record;
}

static lm_status cut(const lm_placing *p, const frame *frames, int count, int first_group,
                     lm_error *err) {
    LM_AUTO_FREE int64_t *numbers = lm_alloc(count, sizeof *numbers);
    LM_AUTO_FREE lm_split *splits = lm_alloc(count, sizeof *splits);
    if (!numbers || !splits)
        return LM_FAIL_MEMORY(err);
    bool begun = false;
    for (int i = 0; i < count; i++) {
        numbers[i] = frames[i].number;
        splits[i] = frames[i].member->record ? frames[i].member->split : LM_GAP;
        begun |= splits[i] != LM_GAP;
    }
    const lm_rule_scope *scope = &p->rules->scope;
    if (begun)
        lm_blocks_grow(count, splits);
    else if (!lm_blocks_cut(scope->splits, numbers, count, splits))
        lm_progress_note(
            scope->progress,
            "the %d frames from %s all go to train: too few for blocks with a gap of %d", count,
            frames->member->path, scope->splits->blocks.gap);
    for (int i = 0; i < count; i++) {
        lm_member *member = frames[i].member;
        member->split = splits[i];
        member->fixed = true;
        member->group = first_group + (int)splits[i] % LM_SPLITS;
    }
    return LM_OK;
}

/* `owners` gives each scene the first frame of the sequence that is in it. */
static lm_status claim_scenes(const frame *frames, int count, const lm_member **owners,
                              lm_error *err) {
    for (int i = 0; i < count; i++) {
        const lm_member **owner = &owners[frames[i].member->group];
        if (*owner && *owner != frames->member)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s and %s are in two sequences of one scene, whose blocks could "
                           "overlap; number them as one sequence, or leave one out",
                           (*owner)->path, frames[i].member->path);
        *owner = frames->member;
    }
    return LM_OK;
}

lm_status lm_place_blocks(lm_placing *p, lm_error *err) {
    LM_AUTO_FREE frame *frames = lm_alloc(p->count, sizeof *frames);
    LM_AUTO_FREE const lm_member **owners = lm_alloc_zeroed(p->groups, sizeof(lm_member *));
    if (!frames || !owners)
        return LM_FAIL_MEMORY(err);
    int count = 0;
    for (lm_member *member = p->members; member < p->members + p->count; member++)
        LM_TRY(member->label->frame ? parse_frame(member, &frames[count++], err) : LM_OK);
    qsort(frames, count, sizeof *frames, by_time);
    for (int first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && by_sequence(&frames[first], &frames[end]) == 0;)
            end++;
        LM_TRY(claim_scenes(frames + first, end - first, owners, err));
        LM_TRY(cut(p, frames + first, end - first, p->groups, err));
        p->groups += LM_SPLITS;
    }
    for (lm_member *member = p->members; member < p->members + p->count; member++)
        if (!member->label->frame && !member->record && owners[member->group])
            member->split = LM_GAP;
    return LM_OK;
}

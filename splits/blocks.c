#include "splits/blocks.h"

#include <math.h>

#include "core/geometry.h"

/* Takes `wanted` frames from before `*end`, and their twins, and then the gap. */
static bool take_block(const int64_t *numbers, int *end, int wanted, int gap, lm_split split,
                       lm_split *splits) {
    if (wanted > *end)
        return false;
    int64_t first = numbers[*end - wanted];
    for (; *end && first - numbers[*end - 1] <= gap; --*end)
        splits[*end - 1] = numbers[*end - 1] >= first ? split : LM_GAP;
    return true;
}

bool lm_blocks_cut(const lm_split_settings *settings, const int64_t *numbers, int count,
                   lm_split *splits) {
    bool trains = settings->val + settings->test <= 1 - LM_SHARE_ROUNDING, fits = true;
    int end = count;
    for (lm_split split = LM_TEST; split > LM_TRAIN && fits; split--) {
        double share = split == LM_TEST ? settings->test : settings->val;
        int wanted = LM_MAX((int)lround(share * count + LM_SHARE_ROUNDING), 1);
        if (!trains && split == LM_VAL)
            wanted = LM_MAX(end, 1);
        if (share > 0)
            fits = take_block(numbers, &end, wanted, settings->blocks.gap, split, splits);
    }
    fits &= end > 0 || !trains;
    for (int i = 0; i < (fits ? end : count); i++)
        splits[i] = LM_TRAIN;
    return fits;
}

void lm_blocks_grow(int count, lm_split *splits) {
    for (int first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && splits[end] == LM_GAP;)
            end++;
        lm_split before = first ? splits[first - 1] : LM_GAP;
        lm_split after = end < count ? splits[end] : before;
        for (int i = first; i < end && (!first || before == after); i++)
            splits[i] = after;
    }
}

/* Splits of a sequence, whose neighbouring frames are too alike to be shared out at random: train,
 * a gap, val, a gap, test. */
#ifndef LM_SPLITS_BLOCKS_H
#define LM_SPLITS_BLOCKS_H

#include "splits/settings.h"

/* In place of a split: the frame lies in a gap. */
#define LM_GAP LM_SPLITS

/* `numbers` are the frames' times, and never fall. Frames of two splits are more than
 * `settings->blocks.gap` apart, and the gaps come out of train's share. If the sequence is too
 * short to leave each split that has a share a frame, it is all train, and the result is false. */
bool lm_blocks_cut(const lm_split_settings *settings, const int64_t *numbers, int count,
                   lm_split *splits);
/* For a sequence that has grown: a frame marked LM_GAP joins the block that it lies in, or the
 * first or last block if it lies beyond that one. Between two blocks it stays. */
void lm_blocks_grow(int count, lm_split *splits);

#endif

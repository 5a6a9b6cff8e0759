/* A user's list of inputs to leave out, such as the rejects of an audit. */
#ifndef LM_SPLITS_EXCLUDE_H
#define LM_SPLITS_EXCLUDE_H

#include "core/progress.h"
#include "splits/inputs.h"

/* Sets `excluded[i]` for each input that the list names. An empty list is fine. It is an error if
 * no name fits an input, or no input is left. */
lm_status lm_exclude(const char *list, const lm_inputs *inputs, const lm_progress *progress,
                     bool *excluded, lm_error *err) LM_CHECKED;

#endif

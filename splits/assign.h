/* Shares groups, which are scenes or people, out among train, val and test. */
#ifndef LM_SPLITS_ASSIGN_H
#define LM_SPLITS_ASSIGN_H

#include <jansson.h>

#include "splits/settings.h"

typedef struct {
    lm_hash hash;   /* the least of its members' */
    json_t *strata; /* a list of texts, or NULL */
    bool fixed;     /* its split is given */
    lm_split split;
} lm_group;

/* Whether each split that has a share gets a group. If not, those that are not fixed go to train.
 */
bool lm_splits_suffice(const lm_split_settings *settings, int groups);
/* Sets the split of each group that is not fixed. They are shuffled by the seed and their hashes,
 * so that names and order do not matter, cut by what the quotas still lack, and then balanced by
 * their strata. A split whose bit is in `closed` takes none, unless it is train. */
lm_status lm_splits_share(const lm_split_settings *settings, unsigned closed, lm_group *groups,
                          int count, lm_error *err) LM_CHECKED;

#endif

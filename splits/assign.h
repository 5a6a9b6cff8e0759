/* Shares scenes, or people, out among train, val and test. */
#ifndef LM_SPLITS_ASSIGN_H
#define LM_SPLITS_ASSIGN_H

#include "splits/catalogue.h"

lm_status lm_splits_check(const lm_split_settings *settings, lm_error *err) LM_CHECKED;

typedef struct {
    lm_hash hash;
    int group; /* its scene or person, counted from 0 */
    lm_split split;
} lm_member;

/* Whether each split that has a share gets a group. If not, all go to train. */
bool lm_splits_suffice(const lm_split_settings *settings, int groups);
/* Sets each member's split from its group. The groups are shuffled by the seed and their members'
 * hashes, so that names and order do not matter, and then cut by quota. */
lm_status lm_splits_share(const lm_split_settings *settings, int groups, lm_member *members,
                          int count, lm_error *err) LM_CHECKED;
/* The same for sources, by scene. */
lm_status lm_splits_assign(lm_catalogue *catalogue, lm_error *err) LM_CHECKED;

#endif

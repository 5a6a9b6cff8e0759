/* What the steps of a placing share. A set of splits has bit `split` for each. */
#ifndef LM_SPLITS_PLACING_STEPS_H
#define LM_SPLITS_PLACING_STEPS_H

#include "splits/placing.h"

enum { SET_ASIDE = -1 };

/* What a group's members demand: for each split, one that is fixed there, and one pinned to it. */
typedef struct {
    const lm_member *fixed[LM_SPLITS], *pinned[LM_SPLITS];
    bool grown; /* it has a member that no earlier plan placed */
    int slot;   /* among the groups that keep a member, from 1 */
    int number; /* from 1 */
} demands;

static inline const char *group_noun(const lm_placing *p) {
    return p->rules->scope.subjects ? "person" : "scene";
}

/* Test has the last word: it is what results are compared on. */
static inline lm_split highest(unsigned splits) {
    return splits >> LM_TEST & 1 ? LM_TEST : splits >> LM_VAL & 1 ? LM_VAL : LM_TRAIN;
}

static inline lm_split lowest(unsigned splits) {
    return splits & 1 ? LM_TRAIN : splits >> LM_VAL & 1 ? LM_VAL : LM_TEST;
}

static inline unsigned splits_of(const lm_member *const *members) {
    unsigned splits = 0;
    for (int split = 0; split < LM_SPLITS; split++)
        splits |= (members[split] != NULL) << split;
    return splits;
}

/* Cuts each sequence of frames into blocks. A frame becomes `fixed`,
 * with a block's split or LM_GAP, and each block a group. The rest of its scene gets LM_GAP. */
lm_status lm_place_blocks(lm_placing *placing, lm_error *err) LM_CHECKED;

/* Sets aside the members that cannot have their group's split, or refuses. `pinned` is every split
 * that anything is pinned to. */
lm_status lm_place_judge(const lm_placing *p, const demands *groups, unsigned pinned,
                         lm_error *err) LM_CHECKED;

#endif

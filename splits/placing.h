/* Gives each panorama, or each subject, its group and split under the user's rules, or sets it
 * aside. No group is ever left with members in two splits. */
#ifndef LM_SPLITS_PLACING_H
#define LM_SPLITS_PLACING_H

#include "splits/catalogue.h"

typedef struct {
    const char *path;
    lm_hash hash;
    lm_label *label;
    const char *person; /* as its capture gives it, or NULL; it groups, but is not recorded */

    int group; /* its scene or person, counted from 0 */
    lm_split split;
    bool fixed;           /* by a pin, a block or an earlier plan, its own or its group's */
    int index;            /* among those that are kept; -1 if it is set aside */
    const json_t *record; /* in the earlier plan, or NULL */
} lm_member;

typedef struct {
    lm_catalogue *catalogue; /* its request holds, and its `skipped` gets those set aside */
    const lm_rules *rules;
    lm_scenes *joined; /* of the members; the rules' groups are added */
    lm_member *members;
    int count;
    int kept, groups; /* set by lm_place */
} lm_placing;

/* Members that an earlier plan placed come first, in its order; the others keep theirs. */
lm_status lm_place(lm_placing *placing, lm_error *err) LM_CHECKED;

#endif

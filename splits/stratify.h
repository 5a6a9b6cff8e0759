/* Gives each split its due of every stratum. */
#ifndef LM_SPLITS_STRATIFY_H
#define LM_SPLITS_STRATIFY_H

#include "splits/assign.h"

/* Exchanges the splits of groups, among the `loose` that `order` lists, while that brings the
 * counts of the strata nearer to the splits' shares. No split changes its size. A group may be of
 * several strata, and those of none are a stratum too. */
lm_status lm_stratify(lm_group *groups, int count, const int *order, int loose,
                      lm_error *err) LM_CHECKED;

#endif

/* Shares scenes out among train, val and test. */
#ifndef LM_SPLITS_ASSIGN_H
#define LM_SPLITS_ASSIGN_H

#include "splits/catalogue.h"

lm_status lm_splits_check(const lm_split_settings *settings, lm_error *err) LM_CHECKED;
/* Sets each source's split from its scene. The scenes are shuffled by the seed and their sources'
 * hashes, so that names and order do not matter, and then cut by quota. */
lm_status lm_splits_assign(lm_catalogue *catalogue, lm_error *err) LM_CHECKED;

#endif

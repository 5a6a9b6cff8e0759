/* The page on which a person accepts or rejects an ensemble's mattes. */
#ifndef LM_AUDIT_REVIEW_H
#define LM_AUDIT_REVIEW_H

#include "core/progress.h"
#include "matting/ensemble_folder.h"

#define LM_REVIEW_PAGE "review.html"

/* Adds the decisions of `table` to `labels` and to the folder's own table, whose last version is
 * kept beside it. */
lm_status lm_review_take(const char *folder, const char *table, lm_pseudo_labels *labels,
                         lm_error *err) LM_CHECKED;
/* Writes the page into the folder, with those of its pictures that are not there yet. A photograph
 * whose files are missing or changed is left out, with a note. */
lm_status lm_review_write(const char *folder, const lm_pseudo_labels *labels, int threads,
                          const lm_progress *progress, lm_error *err) LM_CHECKED;

#endif

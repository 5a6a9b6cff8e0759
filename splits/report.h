/* What `lightmill split` reports, as JSON. docs/splits.md describes the members. */
#ifndef LM_SPLITS_REPORT_H
#define LM_SPLITS_REPORT_H

#include "splits/overlap.h"

/* Sets a new {sources, skipped, joins, nearest}. */
lm_status lm_catalogue_report(const lm_catalogue *catalogue, json_t **report,
                              lm_error *err) LM_CHECKED;
/* A new {shared}, or NULL. The sources of a set that is no corpus have no split to report. */
json_t *lm_overlap_report(const lm_overlap *overlap, const bool *is_corpus);

#endif

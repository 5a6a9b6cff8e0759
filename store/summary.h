/* What a corpus holds, from each member's manifest and first shard alone. If that is missing or
 * damaged it is an error, unless the caller is `lenient`: then the next shard serves. */
#ifndef LM_STORE_SUMMARY_H
#define LM_STORE_SUMMARY_H

#include "store/corpus.h"

/* A new object; docs/shards.md lists its members. */
lm_status lm_corpus_summary(const lm_corpus *corpus, bool lenient, json_t **summary,
                            lm_error *err) LM_CHECKED;
/* `common` describes the fields that every member has, alike in shape, type, units and encoding.
 * `others` lists the names of the rest. Both are new. */
lm_status lm_corpus_fields(const lm_corpus *corpus, bool lenient, json_t **common, json_t **others,
                           lm_error *err) LM_CHECKED;

/* Adds the repairs of each of `sources` to the counts in `totals`. False for lack of memory. */
bool lm_repairs_sum(const json_t *sources, json_t *totals);

#endif

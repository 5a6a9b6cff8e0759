/* What a corpus holds, from its manifest and its first shard alone. */
#ifndef LM_STORE_SUMMARY_H
#define LM_STORE_SUMMARY_H

#include "store/corpus.h"

/* A new object; docs/shards.md lists its members. */
lm_status lm_corpus_summary(const lm_corpus *corpus, json_t **summary, lm_error *err) LM_CHECKED;

#endif

/* The shards of a corpus that are open: a bounded number, of which the longest unused is closed
 * first. Any threads may share a shelf, and a forked child opens files of its own. */
#ifndef LM_STORE_SHELF_H
#define LM_STORE_SHELF_H

#include <sys/types.h>

#include "store/corpus.h"

enum { LM_MAX_OPEN_SHARDS = 4096 };

/* Start it zeroed, and free it even if starting fails. It borrows the corpus. */
typedef struct {
    const lm_corpus *corpus;
    int count;
    struct lm_shelf_slot *slots;
    uint64_t clock;
    pid_t owner;
} lm_shelf;

/* With `most` of 0, it takes a small share of the process's limit on open files. */
lm_status lm_shelf_start(lm_shelf *shelf, const lm_corpus *corpus, int most,
                         lm_error *err) LM_CHECKED;
void lm_shelf_free(lm_shelf *shelf);

/* Waits if every open shard is in use, so return one before taking another. */
lm_status lm_shelf_take(lm_shelf *shelf, const lm_corpus_shard *shard, const lm_reader **reader,
                        lm_error *err) LM_CHECKED;
void lm_shelf_return(lm_shelf *shelf, const lm_reader *reader);

#endif

/* Chosen fields of one split of a corpus or a mixture, read by index. Any threads may read at once,
 * and so may a forked child. */
#ifndef LM_STORE_DATASET_H
#define LM_STORE_DATASET_H

#include <stdatomic.h>

#include "store/shelf.h"

/* A field that only a mixture has, and no shard holds: which corpus a sample is from. */
#define LM_MEMBER_FIELD "member"

enum { LM_SPARE_UNPACKERS = 64 };

/* Start it zeroed, and free it even if opening fails. It must not be moved. */
typedef struct {
    lm_corpus corpus;
    lm_split split;
    int64_t length;
    int field_count;
    lm_field fields[LM_MAX_FIELDS + 1];
    json_t *texts; /* which the fields borrow */
    lm_shelf shelf;
    _Atomic(lm_unpacker *) spares[LM_SPARE_UNPACKERS];
} lm_dataset;

/* `fields` has names, or patterns with `*`; if empty, it is all that the members have alike. */
lm_status lm_dataset_open(const char *path, lm_split split, const lm_texts *fields, int open_files,
                          lm_dataset *dataset, lm_error *err) LM_CHECKED;
void lm_dataset_free(lm_dataset *dataset);
/* Refuses a split with a shard that is missing or of the wrong size. It opens none. */
lm_status lm_dataset_check(const lm_dataset *dataset, lm_error *err) LM_CHECKED;

typedef struct {
    /* A corpus is in its stored order in any epoch; a mixture is as lm_corpus_draw has it. */
    int64_t epoch, count;
    const int64_t *indices;
    void *const *values; /* for each field, room for `count` samples end to end */
    int threads;
} lm_batch;

lm_status lm_dataset_read(lm_dataset *dataset, const lm_batch *batch, lm_error *err) LM_CHECKED;

#endif

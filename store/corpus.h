/* A finished corpus, as its corpus.json lists it. Opening one touches no shard. A single shard may
 * be opened as a corpus of its own. */
#ifndef LM_STORE_CORPUS_H
#define LM_STORE_CORPUS_H

#include "splits/catalogue.h"
#include "store/reader.h"

typedef struct {
    const char *path; /* from the corpus's folder */
    lm_split split;
    int64_t samples, bytes;
} lm_corpus_shard;

/* Owns what it points to. Start it zeroed, and free it even if opening fails. */
typedef struct {
    char *folder;
    json_t *manifest; /* for a single shard, what its attributes tell of one */
    size_t shard_count;
    lm_corpus_shard *shards; /* train, then val, then test; at least one */
} lm_corpus;

/* `path` is a corpus's folder, its corpus.json, or a shard. */
lm_status lm_corpus_open(const char *path, lm_corpus *corpus, lm_error *err) LM_CHECKED;
void lm_corpus_free(lm_corpus *corpus);

/* Refuses a shard that is not the one the manifest lists. */
lm_status lm_corpus_open_shard(const lm_corpus *corpus, const lm_corpus_shard *shard,
                               lm_reader *reader, lm_error *err) LM_CHECKED;
/* The entry of "sources" or "subjects" that a sample's field names, borrowed; or NULL. */
json_t *lm_corpus_input(const lm_corpus *corpus, const char *list, int32_t index);

#endif

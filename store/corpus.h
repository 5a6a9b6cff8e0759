/* A finished corpus, as its corpus.json lists it. Opening one touches no shard. A mixture opens as
 * a corpus of several members, and a single shard as a corpus of its own. */
#ifndef LM_STORE_CORPUS_H
#define LM_STORE_CORPUS_H

#include "splits/catalogue.h"
#include "store/reader.h"

#define LM_MIX_FILE "mix.json"

typedef struct {
    const char *path; /* from its member's folder, which it never leaves */
    int member;
    lm_split split;
    int64_t first; /* among its member's samples of that split */
    int64_t samples, bytes;
} lm_corpus_shard;

/* The samples of one member in one split. */
typedef struct {
    size_t first_shard, shards;
    int64_t samples;
    int64_t draws; /* in one epoch; only a mixture's train may differ from `samples` */
} lm_corpus_part;

typedef struct {
    char *folder;
    json_t *manifest; /* for a single shard, what its attributes tell of one */
    lm_hash hash;     /* of its corpus.json */
    lm_corpus_part parts[LM_SPLITS];
} lm_corpus_member;

/* Owns what it points to. Start it zeroed, and free it even if opening fails. */
typedef struct {
    json_t *mixture; /* what mix.json holds; NULL unless it is one */
    int member_count;
    lm_corpus_member *members;
    size_t shard_count, member_capacity, shard_capacity;
    lm_corpus_shard *shards; /* member after member, and in each train, val, test; at least one */
} lm_corpus;

typedef enum { LM_PLAIN_CORPUS, LM_MIXTURE, LM_SINGLE_SHARD } lm_corpus_kind;

/* Whether a folder is a corpus, finished or not, or a mixture. */
bool lm_corpus_is_in(const char *folder);
/* Which split of a finished corpus a folder is, or LM_SPLITS. */
lm_split lm_corpus_split_in(const char *folder);
/* What `path` would be opened as. `*folder`, to free(), is itself or the folder that holds it. */
lm_status lm_corpus_locate(const char *path, lm_corpus_kind *kind, char **folder,
                           lm_error *err) LM_CHECKED;
/* `path` is a corpus's or a mixture's folder, the JSON file of either, or a shard. */
lm_status lm_corpus_open(const char *path, lm_corpus *corpus, lm_error *err) LM_CHECKED;
/* Adds the corpus in this folder as the last member. */
lm_status lm_corpus_add(lm_corpus *corpus, const char *folder, lm_error *err) LM_CHECKED;
void lm_corpus_free(lm_corpus *corpus);

/* Refuses a shard that is not the one the manifest lists. */
lm_status lm_corpus_open_shard(const lm_corpus *corpus, const lm_corpus_shard *shard,
                               lm_reader *reader, lm_error *err) LM_CHECKED;
/* The entry of "sources" or "subjects" that a sample's field names, borrowed; or NULL. */
json_t *lm_corpus_input(const lm_corpus_member *member, const char *list, int32_t index);

typedef struct {
    const lm_corpus_shard *shard;
    int64_t row;
} lm_corpus_row;

/* Sample `position` of a member's split, in its stored order. */
lm_corpus_row lm_corpus_stored(const lm_corpus *corpus, int member, lm_split split,
                               int64_t position);
/* How many samples one epoch of this split has. */
int64_t lm_corpus_length(const lm_corpus *corpus, lm_split split);
/* Sample `index` of an epoch, where 0 <= index < the length and 0 <= epoch < 2^31. It is a pure
 * function, with no table, that any thread may call.
 *
 * Train is shuffled anew in each epoch. Each member gives exactly its draws, and no sample of it
 * comes again before all its others have. Val and test give every sample once, as stored. */
lm_corpus_row lm_corpus_draw(const lm_corpus *corpus, lm_split split, int64_t epoch, int64_t index);

#endif

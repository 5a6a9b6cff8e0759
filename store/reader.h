/* Reading one shard. HDF5's lock is held only while a chunk's bytes are fetched; checking and
 * unpacking them is not, so any number of threads may read at once, each with its own unpacker. */
#ifndef LM_STORE_READER_H
#define LM_STORE_READER_H

#include <jansson.h>

#include "store/chunk.h"
#include "store/fields.h"

/* Owns what it points to. Start it zeroed, and free it even if opening fails. */
typedef struct {
    char *path;
    int64_t samples;
    lm_fields fields;   /* the stored ones, in their order */
    json_t *attributes; /* as lm_shard_create was given them */
    struct lm_open_shard *open;
} lm_reader;

/* One thread's working memory, for any shard. Start it zeroed. */
typedef struct {
    lm_codec codec;
    uint8_t *chunk, *values;
    size_t chunk_capacity, values_capacity;
} lm_unpacker;
void lm_unpacker_free(lm_unpacker *unpacker);

lm_status lm_reader_open(const char *path, lm_reader *reader, lm_error *err) LM_CHECKED;
void lm_reader_free(lm_reader *reader);

/* Reads one of `reader->fields`, for `count` samples from row `first`, end to end into `values`. */
lm_status lm_reader_read(const lm_reader *reader, const lm_field *field, int64_t first,
                         int64_t count, lm_unpacker *unpacker, void *values,
                         lm_error *err) LM_CHECKED;
/* Reads every field of one row into a block of `fields.sample_bytes`. */
lm_status lm_reader_read_sample(const lm_reader *reader, int64_t row, lm_unpacker *unpacker,
                                uint8_t *sample, lm_error *err) LM_CHECKED;

int64_t lm_reader_chunk_samples(const lm_reader *reader, const lm_field *field);
/* Tests the checksum of the chunk that starts at `row`. The caller prefixes where it was. */
lm_status lm_reader_check_chunk(const lm_reader *reader, const lm_field *field, int64_t row,
                                lm_unpacker *unpacker, lm_error *err) LM_CHECKED;

#endif

/* Writing HDF5 shards. Any thread packs samples with its own packer; the packed samples of a shard
 * are then appended in order. The bytes depend only on what is passed in. */
#ifndef LM_STORE_SHARD_H
#define LM_STORE_SHARD_H

#include <jansson.h>

#include "core/hash.h"
#include "store/chunk.h"
#include "store/fields.h"

/* One sample's stored fields as they go to disk. Start it zeroed; packing reuses its memory. */
typedef struct {
    uint8_t *data;
    size_t capacity;
    size_t sizes[LM_MAX_FIELDS];
} lm_packed;
void lm_packed_free(lm_packed *packed);

typedef struct lm_packer lm_packer;
/* Borrows `fields`. */
lm_status lm_packer_create(const lm_fields *fields, lm_compression compression, lm_packer **packer,
                           lm_error *err) LM_CHECKED;
/* Stores the values as they are: call lm_fields_round first. */
lm_status lm_packer_pack(lm_packer *packer, const uint8_t *sample, lm_packed *packed,
                         lm_error *err) LM_CHECKED;
void lm_packer_free(lm_packer *packer);

/* One thread at a time may use a shard. Different shards may be in use at once. */
typedef struct lm_shard lm_shard;

/* Starts a file at `path`, which is a temporary name, and borrows `fields`. Each member of
 * `attributes` becomes an attribute of the file: strings and integers as they are, anything else as
 * JSON text. After a failed call, a shard can only be freed. */
lm_status lm_shard_create(const char *path, const lm_fields *fields, lm_compression compression,
                          int64_t samples, const json_t *attributes, lm_shard **shard,
                          lm_error *err) LM_CHECKED;
lm_status lm_shard_append(lm_shard *shard, const lm_packed *packed, lm_error *err) LM_CHECKED;
/* After the last sample: closes, seals and syncs the file, and renames it to `path`. */
lm_status lm_shard_publish(lm_shard *shard, const char *path, lm_hash *hash, int64_t *bytes,
                           lm_error *err) LM_CHECKED;
/* Removes the file unless it was published. NULL is allowed. */
void lm_shard_free(lm_shard *shard);

#endif

/* Files that prove themselves whole: each ends with the hash of every byte before it. So damage is
 * found without any other file, and of a shard and a manifest that disagree, the wrong one is
 * known.
 *
 * A shard's seal follows the end of its HDF5 data, where no reader looks. A JSON file's is the
 * value of its last member, `checksum`. */
#ifndef LM_STORE_SEAL_H
#define LM_STORE_SEAL_H

#include <jansson.h>

#include "core/error.h"
#include "core/hash.h"

/* Appends the seal. `hash` and `bytes` are of the whole file, with it. */
lm_status lm_seal_shard(const char *path, lm_hash *hash, int64_t *bytes, lm_error *err) LM_CHECKED;
/* `hash` is the whole file's only if `intact`. */
lm_status lm_seal_check_shard(const char *path, bool *intact, lm_hash *hash, int64_t *bytes,
                              lm_error *err) LM_CHECKED;

/* As lm_json_write, for an object. */
lm_status lm_seal_write_json(const char *path, const json_t *object, lm_error *err) LM_CHECKED;
/* Gives the object without its checksum, unless `object` is NULL. A file that was changed in any
 * way is LM_BAD_DATA; the caller appends the remedy. */
lm_status lm_seal_read_json(const char *path, json_t **object, lm_error *err) LM_CHECKED;

#endif

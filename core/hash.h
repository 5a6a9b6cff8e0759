/* XXH3-128, the identity of files, plans and shards. */
#ifndef LM_CORE_HASH_H
#define LM_CORE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t high, low;
} lm_hash;

typedef struct {
    char text[33];
} lm_hash_hex;

lm_hash lm_hash_bytes(const void *bytes, size_t size);
/* A hash of both, in this order. */
lm_hash lm_hash_join(lm_hash first, lm_hash second);
/* As `xxh128sum` prints it. */
lm_hash_hex lm_hash_format(lm_hash hash);
/* False unless `text` is 32 hexadecimal digits. */
bool lm_hash_parse(const char *text, lm_hash *hash);
int lm_hash_compare(lm_hash a, lm_hash b);

static inline bool lm_hash_equal(lm_hash a, lm_hash b) {
    return a.high == b.high && a.low == b.low;
}

#endif

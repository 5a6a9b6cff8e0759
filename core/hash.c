#include "core/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

lm_hash lm_hash_bytes(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (lm_hash){hash.high64, hash.low64};
}

lm_hash lm_hash_join(lm_hash first, lm_hash second) {
    lm_hash both[] = {first, second};
    return lm_hash_bytes(both, sizeof both);
}

lm_hash_hex lm_hash_format(lm_hash hash) {
    lm_hash_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return hex;
}

bool lm_hash_parse(const char *text, lm_hash *hash) {
    if (!text || strspn(text, "0123456789abcdef") != 32 || text[32])
        return false;
    char high[17] = {0};
    memcpy(high, text, 16);
    *hash = (lm_hash){strtoull(high, NULL, 16), strtoull(text + 16, NULL, 16)};
    return true;
}

int lm_hash_compare(lm_hash a, lm_hash b) {
    if (a.high != b.high)
        return a.high < b.high ? -1 : 1;
    return (a.low > b.low) - (a.low < b.low);
}

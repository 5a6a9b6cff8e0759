/* A bounded folder of checksummed entries, shared by any number of threads and processes. It never
 * fails: what is absent or damaged is a miss, and what cannot be written is dropped. A NULL cache
 * keeps nothing.
 *
 * The least recently used entry goes first, but never for the sake of another one while both are in
 * use. So a job that is larger than the cache keeps the part that fits, where plain LRU would push
 * out every entry just before its next use. */
#ifndef LM_SPLITS_CACHE_H
#define LM_SPLITS_CACHE_H

#include "core/progress.h"
#include "formats/file.h"

enum { LM_CACHE_PARTS = 2 };

/* An entry is the borrowed bytes of its parts; a part may be empty. */
typedef struct {
    lm_hash key;
    lm_bytes parts[LM_CACHE_PARTS];
} lm_cache_entry;

typedef struct lm_cache lm_cache;

/* `folder` is NULL for the user's own. With no gigabytes, `*cache` is NULL. */
lm_status lm_cache_open(const char *folder, double gigabytes, lm_cache **cache,
                        lm_error *err) LM_CHECKED;
void lm_cache_close(lm_cache *cache);

/* Fills the parts if there is a sound entry of just their size; else they may hold anything. */
bool lm_cache_get(const lm_cache *cache, const lm_cache_entry *entry);
void lm_cache_put(lm_cache *cache, const lm_cache_entry *entry);
/* Marks an entry as in use without reading it. */
void lm_cache_touch(const lm_cache *cache, lm_hash key);
/* If an entry was dropped, says why, once. Call it while no other thread uses the cache. */
void lm_cache_report(lm_cache *cache, const lm_progress *progress);

#endif

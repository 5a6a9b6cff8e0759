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

/* An entry that is a file in a format of its own, which its user checks and maps into memory. A
 * mapping outlasts the file's name, so no eviction disturbs it. */
typedef struct {
    lm_hash key;
    lm_status (*write)(void *context, const char *path, lm_error *err);
    lm_status (*map)(void *context, const char *path, lm_error *err);
    void *context;
} lm_cache_file;

/* False if it is absent, or `map` refuses it. */
bool lm_cache_map(const lm_cache *cache, const lm_cache_file *file);
/* Writes it, maps it, and keeps it if there is room. Where the cache cannot be written it uses a
 * temporary file, and only a failure of that is an error. */
lm_status lm_cache_make(lm_cache *cache, const lm_cache_file *file, lm_error *err) LM_CHECKED;

/* Marks an entry as in use without reading it. */
void lm_cache_touch(const lm_cache *cache, lm_hash key);
/* If an entry was dropped, says why, once. Call it while no other thread uses the cache. */
void lm_cache_report(lm_cache *cache, const lm_progress *progress);

#endif

/* An entry is one file, named by its key: the parts, then their checksum. It appears by rename, and
 * its modification time is its last use. There is no index and no lock between processes. */
#include "splits/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/geometry.h"

#define EXTENSION ".lightmill"

enum {
    DISK_BLOCK = 4096,
    /* Is checksummed while the processor's cache still holds it. */
    PIECE = 256 << 10,
    /* Other processes write too, so the folder is counted again after each such share of the
     * limit. The same share is kept free of large entries, so that small ones always fit. */
    SHARES = 32,
};

typedef struct {
    char *name;
    int64_t used, size;
} resident;

struct lm_cache {
    char *folder;
    int64_t limit, opened;

    pthread_mutex_t lock; /* over all that follows */
    bool counted, broken, reported;
    int64_t total, added; /* bytes in the folder; of those, ours since it was counted */
    resident *residents;  /* the next to go is the last */
    size_t count, capacity;
    lm_error trouble;
};

static int64_t nanoseconds(struct timespec time) {
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static struct timespec now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time;
}

static int64_t on_disk(int64_t size) {
    return (size + DISK_BLOCK - 1) / DISK_BLOCK * DISK_BLOCK;
}

static char *default_folder(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && *base == '/')
        return lm_format("%s/lightmill", base);
    return home && *home ? lm_format("%s/.cache/lightmill", home) : NULL;
}

lm_status lm_cache_open(const char *folder, double gigabytes, lm_cache **cache, lm_error *err) {
    *cache = NULL;
    if (gigabytes <= 0)
        return LM_OK;
    lm_cache *c = *cache = malloc(sizeof *c);
    if (!c)
        return LM_FAIL_MEMORY(err);
    *c = (lm_cache){.folder = folder ? strdup(folder) : default_folder(),
                    .limit = (int64_t)fmin(gigabytes * 1e9, 1e18),
                    .opened = nanoseconds(now()),
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    c->broken = !c->folder;
    if (c->broken)
        lm_error_set(&c->trouble, "there is no home folder; set XDG_CACHE_HOME");
    return LM_OK;
}

static char *entry_path(const lm_cache *cache, lm_hash key) {
    if (!cache || !cache->folder)
        return NULL;
    return lm_format("%s/%s" EXTENSION, cache->folder, lm_hash_format(key).text);
}

static int64_t entry_size(const lm_cache_entry *entry) {
    size_t size = sizeof(lm_hash);
    for (int i = 0; i < LM_CACHE_PARTS; i++)
        size += entry->parts[i].size;
    return (int64_t)size;
}

void lm_cache_touch(const lm_cache *cache, lm_hash key) {
    LM_AUTO_FREE char *path = entry_path(cache, key);
    /* The file system's own clock is coarser, and may be another machine's. */
    if (path)
        utimensat(AT_FDCWD, path, (struct timespec[]){now(), now()}, AT_SYMLINK_NOFOLLOW);
}

/* Sums the parts, reading them first from `descriptor` unless that is negative. */
static lm_status checksum(const lm_cache_entry *entry, int descriptor, lm_hash *sum,
                          lm_error *err) {
    *sum = entry->key;
    int64_t offset = 0;
    for (const lm_bytes *part = entry->parts; part < entry->parts + LM_CACHE_PARTS; part++)
        for (size_t at = 0; at < part->size; at += PIECE) {
            size_t size = LM_MIN(part->size - at, PIECE);
            if (descriptor >= 0)
                LM_TRY(lm_file_read_at(descriptor, "", part->data + at, size, offset, err));
            *sum = lm_hash_join(*sum, lm_hash_bytes(part->data + at, size));
            offset += (int64_t)size;
        }
    return LM_OK;
}

bool lm_cache_get(const lm_cache *cache, const lm_cache_entry *entry) {
    LM_AUTO_FREE char *path = entry_path(cache, entry->key);
    lm_error ignored;
    int fd;
    int64_t size;
    if (!path || lm_file_open(path, &fd, &size, &ignored))
        return false;
    lm_hash sum, stored;
    bool sound =
        size == entry_size(entry) && !checksum(entry, fd, &sum, &ignored) &&
        !lm_file_read_at(fd, path, &stored, sizeof stored, size - sizeof stored, &ignored) &&
        lm_hash_equal(sum, stored);
    close(fd);
    if (sound)
        lm_cache_touch(cache, entry->key);
    return sound;
}

/* An entry's name, or a temporary one that it is written under. */
static bool is_ours(const char *name) {
    size_t dots = strspn(name, ".");
    const char *ending = dots ? EXTENSION "@" : EXTENSION;
    name += dots;
    return strspn(name, "0123456789abcdef") == 32 &&
           strncmp(name + 32, ending, sizeof EXTENSION) == 0;
}

static int newest_first(const void *first, const void *second) {
    const resident *a = first, *b = second;
    return (a->used < b->used) - (a->used > b->used);
}

static void forget_residents(lm_cache *cache) {
    while (cache->count)
        free(cache->residents[--cache->count].name);
}

static lm_status count_resident(lm_cache *cache, int folder, const char *name, lm_error *err) {
    struct stat facts;
    if (!is_ours(name) || fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(facts.st_mode) || (lm_file_is_abandoned(name) && unlinkat(folder, name, 0) == 0))
        return LM_OK;
    LM_TRY(
        lm_reserve(&cache->residents, &cache->capacity, cache->count + 1, sizeof(resident), err));
    resident found = {strdup(name), nanoseconds(facts.st_mtim), on_disk(facts.st_size)};
    if (!found.name)
        return LM_FAIL_MEMORY(err);
    cache->residents[cache->count++] = found;
    cache->total += found.size;
    return LM_OK;
}

static lm_status count_folder(lm_cache *cache, lm_error *err) {
    forget_residents(cache);
    cache->total = cache->added = 0;
    LM_TRY(lm_folder_create(cache->folder, err));
    DIR *listing = opendir(cache->folder);
    if (!listing)
        return LM_FAIL_ERRNO(err, "%s: cannot list this folder", cache->folder);
    lm_status status = LM_OK;
    for (struct dirent *entry; !status && (entry = readdir(listing));)
        status = count_resident(cache, dirfd(listing), entry->d_name, err);
    closedir(listing);
    if (cache->count)
        qsort(cache->residents, cache->count, sizeof(resident), newest_first);
    cache->counted = true;
    return status;
}

/* Removes entries last used before `time` until at most `target` bytes are left. */
static void evict(lm_cache *cache, int64_t target, int64_t time) {
    while (cache->total > target && cache->count) {
        resident oldest = cache->residents[--cache->count];
        LM_AUTO_FREE char *path = lm_format("%s/%s", cache->folder, oldest.name);
        free(oldest.name);
        struct stat facts;
        /* It may have been used, or removed, since it was counted. */
        if (path &&
            (lstat(path, &facts) != 0 || (nanoseconds(facts.st_mtim) < time && unlink(path) == 0)))
            cache->total -= oldest.size;
    }
}

static bool make_room_locked(lm_cache *cache, int64_t size) {
    int64_t share = cache->limit / SHARES;
    int64_t target = cache->limit - size - (size > DISK_BLOCK ? share : 0);
    if (!cache->broken && (!cache->counted || cache->added > share))
        cache->broken = count_folder(cache, &cache->trouble) != LM_OK;
    if (cache->broken)
        return false;
    if (target >= 0)
        evict(cache, target, cache->opened);
    if (cache->total > target) {
        lm_error_set(&cache->trouble, "%s: full at %g GB; allow it more", cache->folder,
                     (double)cache->limit / 1e9);
        return false;
    }
    cache->total += size;
    cache->added += size;
    return true;
}

static bool make_room(lm_cache *cache, int64_t size) {
    pthread_mutex_lock(&cache->lock);
    bool fits = make_room_locked(cache, on_disk(size));
    pthread_mutex_unlock(&cache->lock);
    return fits;
}

static void give_up(lm_cache *cache, const lm_error *trouble) {
    pthread_mutex_lock(&cache->lock);
    cache->broken = true;
    cache->trouble = *trouble;
    pthread_mutex_unlock(&cache->lock);
}

void lm_cache_put(lm_cache *cache, const lm_cache_entry *entry) {
    LM_AUTO_FREE char *path = entry_path(cache, entry->key);
    if (!path || !make_room(cache, entry_size(entry)))
        return;
    lm_error err;
    lm_hash sum;
    lm_bytes parts[LM_CACHE_PARTS + 1] = {[LM_CACHE_PARTS] = {(uint8_t *)&sum, sizeof sum}};
    memcpy(parts, entry->parts, sizeof entry->parts);
    if (!checksum(entry, -1, &sum, &err) &&
        !lm_file_write_parts(path, parts, LM_COUNT(parts), &err))
        lm_cache_touch(cache, entry->key);
    else
        give_up(cache, &err);
}

bool lm_cache_map(const lm_cache *cache, const lm_cache_file *file) {
    LM_AUTO_FREE char *path = entry_path(cache, file->key);
    lm_error ignored;
    lm_cache_touch(cache, file->key);
    return path && !file->map(file->context, path, &ignored);
}

/* `*draft` is to free(). Nothing is left there on failure. */
static lm_status write_draft(const char *folder, const lm_cache_file *file, char **draft,
                             lm_error *err) {
    LM_AUTO_FREE char *name = lm_format("%s" EXTENSION, lm_hash_format(file->key).text);
    if (!name || !(*draft = lm_file_temporary_name(folder, name)))
        return LM_FAIL_MEMORY(err);
    lm_status status = file->write(file->context, *draft, err);
    if (!status)
        status = file->map(file->context, *draft, err);
    if (status)
        unlink(*draft);
    return status;
}

/* Counting now keeps the draft, whose size is not yet known, from being counted twice. */
static bool is_ready_for_draft(lm_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    bool ready = !cache->broken && !count_folder(cache, &cache->trouble);
    cache->broken = !ready;
    pthread_mutex_unlock(&cache->lock);
    return ready;
}

static lm_status make_lasting(lm_cache *cache, const lm_cache_file *file, lm_error *err) {
    LM_AUTO_FREE char *draft = NULL, *path = entry_path(cache, file->key);
    LM_TRY(write_draft(cache->folder, file, &draft, err));
    struct stat facts;
    if (path && stat(draft, &facts) == 0 && make_room(cache, facts.st_size) &&
        rename(draft, path) == 0)
        lm_cache_touch(cache, file->key);
    else
        unlink(draft);
    return LM_OK;
}

lm_status lm_cache_make(lm_cache *cache, const lm_cache_file *file, lm_error *err) {
    if (cache && is_ready_for_draft(cache)) {
        lm_status status = make_lasting(cache, file, err);
        if (status != LM_SYSTEM)
            return status;
        give_up(cache, err);
    }
    /* /tmp is often memory. */
    const char *folder = getenv("TMPDIR");
    LM_AUTO_FREE char *draft = NULL;
    LM_TRY(write_draft(folder && *folder ? folder : "/var/tmp", file, &draft, err));
    unlink(draft);
    return LM_OK;
}

void lm_cache_report(lm_cache *cache, const lm_progress *progress) {
    if (!cache || cache->reported || !*cache->trouble.message)
        return;
    lm_progress_note(progress, "the cache cannot keep every input, so some are decoded again: %s",
                     cache->trouble.message);
    cache->reported = true;
}

void lm_cache_close(lm_cache *cache) {
    if (!cache)
        return;
    /* Processes that wrote at the same time may have passed the limit together. */
    if (cache->counted && !count_folder(cache, &cache->trouble))
        evict(cache, cache->limit, INT64_MAX);
    forget_residents(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache->residents);
    free(cache->folder);
    free(cache);
}

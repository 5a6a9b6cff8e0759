#include "store/shelf.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/geometry.h"

typedef struct lm_shelf_slot {
    const lm_corpus_shard *shard; /* NULL while it is empty */
    lm_reader *reader;
    uint64_t used;
    int users;
} slot;

/* One for all shelves, so that a fork finds none of them half changed. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;

static void hold(void) {
    pthread_mutex_lock(&lock);
}

static void release(void) {
    pthread_mutex_unlock(&lock);
}

static void release_in_child(void) {
    pthread_cond_init(&returned, NULL);
    release();
}

/* This is later than HDF5's lock does the same, so a fork takes the two in their usual order. */
static void watch_forks(void) {
    pthread_atfork(hold, release, release_in_child);
}

lm_status lm_shelf_start(lm_shelf *shelf, const lm_corpus *corpus, int most, lm_error *err) {
    enum { USUAL = 256, SHARE = 4 };
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (most < 0 || most > LM_MAX_OPEN_SHARDS)
        return LM_FAIL(err, LM_BAD_USAGE, "keep 1 to %d files open, not %d", LM_MAX_OPEN_SHARDS,
                       most);
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    most = most ? most : (int)LM_CLAMP(files.rlim_cur / SHARE, 1, USUAL);
    *shelf = (lm_shelf){corpus, 0, lm_alloc_zeroed(most, sizeof(slot)), .owner = getpid()};
    if (!shelf->slots)
        return LM_FAIL_MEMORY(err);
    shelf->count = most;
    return LM_OK;
}

static void empty(slot *s) {
    if (s->reader)
        lm_reader_free(s->reader);
    free(s->reader);
    memset(s, 0, sizeof *s);
}

static void empty_all(const lm_shelf *shelf) {
    for (int i = 0; i < shelf->count; i++)
        empty(&shelf->slots[i]);
}

void lm_shelf_free(lm_shelf *shelf) {
    empty_all(shelf);
    free(shelf->slots);
    *shelf = (lm_shelf){0};
}

/* The shard's own slot, or else the longest unused; NULL if all are in use. */
static slot *slot_for(const lm_shelf *shelf, const lm_corpus_shard *shard) {
    slot *oldest = NULL;
    for (slot *s = shelf->slots; s < shelf->slots + shelf->count; s++) {
        if (s->shard == shard)
            return s;
        if (!s->users && (!oldest || s->used < oldest->used))
            oldest = s;
    }
    return oldest;
}

static lm_status fill(slot *s, const lm_corpus *corpus, const lm_corpus_shard *shard,
                      lm_error *err) {
    empty(s);
    if (!(s->reader = calloc(1, sizeof *s->reader)))
        return LM_FAIL_MEMORY(err);
    lm_status status = lm_corpus_open_shard(corpus, shard, s->reader, err);
    if (status)
        empty(s);
    else
        s->shard = shard;
    return status;
}

lm_status lm_shelf_take(lm_shelf *shelf, const lm_corpus_shard *shard, const lm_reader **reader,
                        lm_error *err) {
    hold();
    /* Inherited files share their positions with the parent's, and their users are gone. */
    if (shelf->owner != getpid()) {
        empty_all(shelf);
        shelf->owner = getpid();
    }
    slot *s;
    while (!(s = slot_for(shelf, shard)))
        pthread_cond_wait(&returned, &lock);
    lm_status status = s->shard == shard ? LM_OK : fill(s, shelf->corpus, shard, err);
    if (!status) {
        s->users++;
        s->used = ++shelf->clock;
        *reader = s->reader;
    }
    release();
    return status;
}

void lm_shelf_return(lm_shelf *shelf, const lm_reader *reader) {
    hold();
    for (int i = 0; i < shelf->count; i++)
        shelf->slots[i].users -= shelf->slots[i].reader == reader;
    pthread_cond_broadcast(&returned);
    release();
}

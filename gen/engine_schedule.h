/* What the engine's threads do next. This is bookkeeping alone: it does no work, waits for nothing
 * and takes no lock, so its caller holds one.
 *
 * Sources are prepared in the plan's order, and kept until their last sample is rendered. Each
 * shard in progress has a lane: a queue of batches, rendered in any order and written in the
 * queue's. The numbers of sources, lanes and batches depend only on the number of threads. */
#ifndef LM_GEN_ENGINE_SCHEDULE_H
#define LM_GEN_ENGINE_SCHEDULE_H

#include "gen/renderer.h"
#include "store/shard.h"

/* A span on its way to a shard. */
typedef struct lm_batch {
    struct lm_batch *next;
    lm_span span;
    bool rendered;
    lm_packed *packed; /* room for a run; the memory is used again and again */
} lm_batch;

typedef struct {
    int shard;
    lm_shard *file;        /* NULL until the first write */
    int64_t position, end; /* what is yet to be handed out */
    const lm_share *share; /* at `position` */
    lm_batch *first, *last;
    int queued;
    bool busy, sealed;
} lm_lane;

typedef struct {
    void *prepared;
    bool ready;
    int64_t wanted; /* samples that are yet to be rendered */
} lm_stock;

typedef struct {
    enum { LM_TASK_NONE, LM_TASK_WRITE, LM_TASK_RENDER, LM_TASK_PREPARE, LM_TASK_SEAL } kind;
    lm_lane *lane;         /* to write or seal */
    lm_batch *batch;       /* to write or render */
    const lm_share *share; /* to render or prepare */
    void *prepared;        /* given to a render; filled by a prepare */
} lm_task;

/* Borrows the plan and `due`. Start it zeroed. */
typedef struct {
    const lm_plan *plan;
    const bool *due;
    int run_length;
    /* Its caller may set the first. Renders then start in the plan's order, and each sets the
     * second, which holds back the next until the caller clears it. */
    bool in_order, fetching;

    lm_stock *stocks; /* one a share */
    int next_share, held, most_held;
    lm_lane *lanes; /* a ring, whose live part is [oldest, newest) */
    int lane_count, oldest, newest, next_shard;
    lm_batch *batches, *spare;
    int batch_count;

    int64_t written; /* samples */
} lm_schedule;

/* `due` has a flag for each shard. */
lm_status lm_schedule_create(const lm_plan *plan, const bool *due, int run_length, int threads,
                             lm_schedule *schedule, lm_error *err) LM_CHECKED;
/* Drops unfinished shards, and passes the sources still held to `release`. */
void lm_schedule_destroy(lm_schedule *schedule, void (*release)(void *prepared));

/* Work for a processor: a write, or else a render, or else a prepare, or else none. */
lm_task lm_schedule_take_work(lm_schedule *schedule);
/* Work that mostly waits for the disk: a full shard to seal, or none. */
lm_task lm_schedule_take_seal(lm_schedule *schedule);
/* Records a task that succeeded. Returns a prepared source that is no longer needed, or NULL. */
void *lm_schedule_complete(lm_schedule *schedule, const lm_task *task);

static inline bool lm_lane_is_full(const lm_lane *lane) {
    return lane->position == lane->end && !lane->queued;
}
static inline bool lm_schedule_is_done(const lm_schedule *schedule) {
    return schedule->oldest == schedule->newest;
}

#endif

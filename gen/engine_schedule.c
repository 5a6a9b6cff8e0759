#include "gen/engine_schedule.h"

#include "core/geometry.h"

enum {
    /* Slack, so that one slow source or one paused thread does not hold up the others. */
    SOURCES_A_THREAD = 3,
    RUNS_A_THREAD = 2,
    FURTHER_SAMPLES_A_THREAD = 16,
    /* A shard takes one writer at a time, who keeps up with about this many renderers. */
    CROWD = 4,
};

static lm_lane *lane_at(const lm_schedule *schedule, int number) {
    return &schedule->lanes[number % schedule->lane_count];
}

static lm_stock *stock_of(const lm_schedule *schedule, const lm_share *share) {
    return &schedule->stocks[share - schedule->plan->shares];
}

static void turn_lanes(lm_schedule *schedule) {
    const lm_plan *plan = schedule->plan;
    while (schedule->oldest < schedule->newest && lane_at(schedule, schedule->oldest)->sealed)
        schedule->oldest++;
    while (schedule->next_shard < plan->shards &&
           schedule->newest - schedule->oldest < schedule->lane_count) {
        int shard = schedule->next_shard++;
        if (!schedule->due[shard])
            continue;
        lm_slice slice = lm_plan_slice(plan, shard);
        *lane_at(schedule, schedule->newest++) =
            (lm_lane){.shard = shard,
                      .position = slice.first,
                      .end = slice.first + slice.samples,
                      .share = &plan->shares[lm_plan_share_at(plan, slice.first)]};
    }
}

static void count_wanted(lm_schedule *schedule, int shard) {
    const lm_plan *plan = schedule->plan;
    lm_slice slice = lm_plan_slice(plan, shard);
    int64_t position = slice.first, end = slice.first + slice.samples;
    for (int i = lm_plan_share_at(plan, position); position < end; i++) {
        int64_t next = LM_MIN(end, plan->shares[i].first + plan->shares[i].samples);
        schedule->stocks[i].wanted += next - position;
        position = next;
    }
}

static void put_back(lm_schedule *schedule, lm_batch *batch) {
    batch->next = schedule->spare;
    schedule->spare = batch;
}

lm_status lm_schedule_create(const lm_plan *plan, const bool *due, int run_length, int threads,
                             lm_schedule *schedule, lm_error *err) {
    int batches = threads * (RUNS_A_THREAD + FURTHER_SAMPLES_A_THREAD / run_length);
    int lanes = 2 * threads + 2;
    *schedule = (lm_schedule){.plan = plan,
                              .due = due,
                              .run_length = run_length,
                              .stocks = lm_alloc_zeroed(plan->share_count, sizeof(lm_stock)),
                              .most_held = SOURCES_A_THREAD * threads,
                              .lanes = lm_alloc_zeroed(lanes, sizeof(lm_lane)),
                              .lane_count = lanes,
                              .batches = lm_alloc_zeroed(batches, sizeof(lm_batch))};
    if (!schedule->stocks || !schedule->lanes || !schedule->batches)
        return LM_FAIL_MEMORY(err);
    for (; schedule->batch_count < batches; schedule->batch_count++) {
        lm_batch *batch = &schedule->batches[schedule->batch_count];
        if (!(batch->packed = lm_alloc_zeroed(run_length, sizeof(lm_packed))))
            return LM_FAIL_MEMORY(err);
        put_back(schedule, batch);
    }
    for (int shard = 0; shard < plan->shards; shard++)
        if (due[shard])
            count_wanted(schedule, shard);
    turn_lanes(schedule);
    return LM_OK;
}

void lm_schedule_destroy(lm_schedule *schedule, void (*release)(void *prepared)) {
    for (int i = 0; i < schedule->next_share; i++)
        release(schedule->stocks[i].prepared);
    for (int i = schedule->oldest; i < schedule->newest; i++)
        lm_shard_free(lane_at(schedule, i)->file);
    for (int i = 0; i < schedule->batch_count; i++) {
        for (int j = 0; j < schedule->run_length; j++)
            lm_packed_free(&schedule->batches[i].packed[j]);
        free(schedule->batches[i].packed);
    }
    free(schedule->stocks);
    free(schedule->lanes);
    free(schedule->batches);
    *schedule = (lm_schedule){0};
}

static lm_task take_write(lm_schedule *schedule) {
    for (int i = schedule->oldest; i < schedule->newest; i++) {
        lm_lane *lane = lane_at(schedule, i);
        if (!lane->busy && lane->queued && lane->first->rendered) {
            lane->busy = true;
            return (lm_task){LM_TASK_WRITE, lane, lane->first};
        }
    }
    return (lm_task){LM_TASK_NONE};
}

/* The oldest of the least crowded: few threads finish one shard after another, which loses least
 * in a kill, and many spread out so as not to queue for one writer. */
static lm_lane *lane_to_render(const lm_schedule *schedule) {
    lm_lane *best = NULL;
    for (int i = schedule->oldest; i < schedule->newest; i++) {
        lm_lane *lane = lane_at(schedule, i);
        if (schedule->in_order && lane->position < lane->end)
            return stock_of(schedule, lane->share)->ready && !schedule->fetching ? lane : NULL;
        if (lane->position < lane->end && stock_of(schedule, lane->share)->ready &&
            (!best || lane->queued / CROWD < best->queued / CROWD))
            best = lane;
    }
    return best;
}

static lm_task take_render(lm_schedule *schedule) {
    lm_batch *batch = schedule->spare;
    lm_lane *lane = batch ? lane_to_render(schedule) : NULL;
    if (!lane)
        return (lm_task){LM_TASK_NONE};
    const lm_share *share = lane->share;
    schedule->spare = batch->next;
    schedule->fetching = schedule->in_order;
    *batch = (lm_batch){.span = lm_span_at(share, schedule->run_length, lane->position, lane->end),
                        .packed = batch->packed};
    *(lane->queued++ ? &lane->last->next : &lane->first) = batch;
    lane->last = batch;
    lane->position += batch->span.count;
    if (lane->position == share->first + share->samples)
        lane->share++;
    return (lm_task){LM_TASK_RENDER, lane, batch, share, stock_of(schedule, share)->prepared};
}

static lm_task take_prepare(lm_schedule *schedule) {
    const lm_plan *plan = schedule->plan;
    while (schedule->held < schedule->most_held && schedule->next_share < plan->share_count) {
        const lm_share *share = &plan->shares[schedule->next_share++];
        if (stock_of(schedule, share)->wanted) {
            schedule->held++;
            return (lm_task){LM_TASK_PREPARE, .share = share};
        }
    }
    return (lm_task){LM_TASK_NONE};
}

lm_task lm_schedule_take_work(lm_schedule *schedule) {
    lm_task task = take_write(schedule);
    if (!task.kind)
        task = take_render(schedule);
    return task.kind ? task : take_prepare(schedule);
}

lm_task lm_schedule_take_seal(lm_schedule *schedule) {
    for (int i = schedule->oldest; i < schedule->newest; i++) {
        lm_lane *lane = lane_at(schedule, i);
        if (!lane->busy && lm_lane_is_full(lane)) {
            lane->busy = true;
            return (lm_task){LM_TASK_SEAL, lane};
        }
    }
    return (lm_task){LM_TASK_NONE};
}

static void *complete_render(lm_schedule *schedule, const lm_task *task) {
    lm_stock *stock = stock_of(schedule, task->share);
    task->batch->rendered = true;
    stock->wanted -= task->batch->span.count;
    if (stock->wanted)
        return NULL;
    schedule->held--;
    *stock = (lm_stock){0};
    return task->prepared;
}

void *lm_schedule_complete(lm_schedule *schedule, const lm_task *task) {
    switch (task->kind) {
    case LM_TASK_PREPARE:
        stock_of(schedule, task->share)->prepared = task->prepared;
        stock_of(schedule, task->share)->ready = true;
        break;
    case LM_TASK_RENDER:
        return complete_render(schedule, task);
    case LM_TASK_WRITE:
        schedule->written += task->batch->span.count;
        task->lane->first = task->batch->next;
        task->lane->queued--;
        task->lane->busy = false;
        put_back(schedule, task->batch);
        break;
    case LM_TASK_SEAL:
        task->lane->sealed = true;
        turn_lanes(schedule);
        break;
    case LM_TASK_NONE:
        break;
    }
    return NULL;
}

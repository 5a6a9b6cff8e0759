#include "gen/engine.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

#include "gen/engine_schedule.h"

typedef struct {
    const lm_workshop *workshop;
    const lm_renderer *renderer;
    lm_output *output;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t work_waiting, seal_waiting;
    lm_schedule schedule;
    int free_sealers;
    _Atomic lm_status status; /* also read without the lock, to cut a run short */
    lm_error *err;
} engine;

/* One thread. A sealer only seals, so that no processor idles while the disk catches up. */
typedef struct {
    engine *engine;
    bool sealer;
    lm_easel easel;
    lm_packer *packer;
    lm_task task;
} worker;

static lm_status stopped(lm_error *err) {
    return LM_FAIL(err, LM_STOPPED, "stopped; run the same command again to resume");
}

static lm_status pack(void *context, int index, const uint8_t *sample, lm_error *err) {
    worker *self = context;
    if (self->engine->status)
        return stopped(err);
    return lm_packer_pack(self->packer, sample, &self->task.batch->packed[index], err);
}

static void fetched(void *context) {
    engine *all = ((worker *)context)->engine;
    pthread_mutex_lock(&all->lock);
    all->schedule.fetching = false;
    pthread_mutex_unlock(&all->lock);
    pthread_cond_signal(&all->work_waiting);
}

static lm_status render(worker *self, lm_error *err) {
    const engine *all = self->engine;
    const lm_renderer *renderer = all->renderer;
    if (!self->packer) {
        LM_TRY(lm_easel_create(renderer, &all->workshop->catalogue, &self->easel, err));
        LM_TRY(
            lm_packer_create(&renderer->fields, renderer->config->compression, &self->packer, err));
    }
    lm_status status = lm_easel_render(&self->easel, all->schedule.plan, self->task.batch->span,
                                       self->task.prepared, (lm_sink){pack, self, fetched}, err);
    if (status)
        lm_error_prefix(err, "%s", all->workshop->catalogue.sources[self->task.share->source].file);
    return status;
}

static lm_status write_batch(const engine *all, lm_lane *lane, const lm_batch *batch,
                             lm_error *err) {
    if (!lane->file)
        LM_TRY(lm_output_create_shard(all->output, lane->shard, &all->renderer->fields,
                                      all->renderer->config->compression, &lane->file, err));
    for (int i = 0; i < batch->span.count; i++)
        LM_TRY(lm_shard_append(lane->file, &batch->packed[i], err));
    return LM_OK;
}

static lm_status seal(const engine *all, lm_lane *lane, lm_error *err) {
    lm_status status = lm_output_publish_shard(all->output, lane->shard, lane->file, err);
    lm_shard_free(lane->file);
    lane->file = NULL;
    return status;
}

static lm_status perform(worker *self, lm_error *err) {
    const engine *all = self->engine;
    lm_task *task = &self->task;
    switch (task->kind) {
    case LM_TASK_PREPARE:
        return lm_workshop_prepare(all->workshop, task->share->source, &task->prepared, err);
    case LM_TASK_RENDER:
        return render(self, err);
    case LM_TASK_WRITE:
        return write_batch(all, task->lane, task->batch, err);
    default:
        return seal(all, task->lane, err);
    }
}

/* Waits for a task. False when there will be no more. */
static bool take(worker *self) {
    engine *all = self->engine;
    pthread_mutex_lock(&all->lock);
    all->free_sealers += self->sealer;
    for (bool ending = false; !ending;) {
        ending = all->status || lm_schedule_is_done(&all->schedule);
        self->task = self->sealer || ending ? (lm_task){0} : lm_schedule_take_work(&all->schedule);
        if (!self->task.kind && (self->sealer || ending || !all->free_sealers))
            self->task = lm_schedule_take_seal(&all->schedule);
        if (self->task.kind)
            break;
        if (!ending)
            pthread_cond_wait(self->sealer ? &all->seal_waiting : &all->work_waiting, &all->lock);
    }
    all->free_sealers -= self->sealer;
    pthread_mutex_unlock(&all->lock);
    /* A thread that does not wait wakes one that does, since there may be more of the same. */
    pthread_cond_signal(&all->work_waiting);
    if (!self->task.kind || self->task.kind == LM_TASK_SEAL)
        pthread_cond_signal(&all->seal_waiting);
    return self->task.kind != LM_TASK_NONE;
}

static lm_status report_progress(const engine *all, lm_error *err) {
    const lm_output *output = all->output;
    int64_t done = output->samples - output->due_samples + all->schedule.written;
    bool go_on = lm_progress_step(output->request.progress, "samples", done, output->samples);
    return go_on ? LM_OK : stopped(err);
}

static void settle(const worker *self, lm_status status, const lm_error *err) {
    engine *all = self->engine;
    const lm_task *task = &self->task;
    pthread_mutex_lock(&all->lock);
    void *spent = status ? NULL : lm_schedule_complete(&all->schedule, task);
    if (task->kind == LM_TASK_WRITE && lm_lane_is_full(task->lane))
        pthread_cond_signal(&all->seal_waiting);
    if (!all->status) {
        if (status)
            *all->err = *err;
        all->status = status ? status : report_progress(all, all->err);
    }
    if (task->kind == LM_TASK_SEAL)
        pthread_cond_signal(&all->work_waiting);
    pthread_mutex_unlock(&all->lock);
    if (spent)
        all->renderer->config->recipe->release(spent);
}

static void work(engine *all, bool sealer) {
    worker self = {all, sealer};
    lm_error err;
    while (take(&self))
        settle(&self, perform(&self, &err), &err);
    lm_packer_free(self.packer);
    lm_easel_free(&self.easel);
}

lm_status lm_engine_run(const lm_workshop *workshop, lm_output *output, lm_error *err) {
    const lm_renderer *renderer = &workshop->renderer;
    int threads = output->request.threads;
    engine all = {workshop,
                  renderer,
                  output,
                  PTHREAD_MUTEX_INITIALIZER,
                  PTHREAD_COND_INITIALIZER,
                  PTHREAD_COND_INITIALIZER,
                  .err = err};
    all.status = lm_schedule_create(output->request.plan, output->due, renderer->needs.run_length,
                                    threads, &all.schedule, err);
    all.schedule.in_order = renderer->needs.in_order;
    if (!all.status)
        all.status = report_progress(&all, err);
    if (!all.status) {
        /* If OpenMP grants fewer threads, it is the sealers that are missing, and others seal. */
#pragma omp parallel num_threads(threads + 2 + threads / 4)
        work(&all, omp_get_thread_num() >= threads);
    }
    lm_schedule_destroy(&all.schedule, renderer->config->recipe->release);
    return all.status;
}

/* The schedule, played out by imaginary threads on an imaginary clock. */
#include "core/geometry.h"
#include "gen/engine_schedule.h"
#include "tests/unit/plans.h"

enum { MOST_THREADS = 64 };

typedef struct {
    int sources, samples, shard_samples, run_length, threads;
    double kept; /* the share of shards that are already there */
} job;

typedef struct {
    lm_schedule schedule;
    lm_random random;
    int64_t *written; /* one a shard */
    int *prepared;    /* one a source */
    int held;
} play;

/* Checks a task as it starts, and returns its cost in milliseconds. */
static double start(play *game, lm_task *task) {
    const lm_span *span = task->batch ? &task->batch->span : NULL;
    int run_length = game->schedule.run_length;
    if (task->kind == LM_TASK_PREPARE) {
        task->prepared = &game->prepared[task->share->source];
        assert_int_equal(game->prepared[task->share->source]++, 0);
        game->held++;
        return lm_random_uniform(&game->random, 20, 100);
    }
    int64_t *written = &game->written[task->lane->shard];
    lm_slice slice = lm_plan_slice(game->schedule.plan, task->lane->shard);
    if (!span) {
        assert_int_equal(*written, slice.samples);
        return 0.01 * slice.samples;
    }
    if (task->kind == LM_TASK_RENDER) {
        assert_ptr_equal(task->prepared, &game->prepared[span->share->source]);
        assert_int_equal(*(int *)task->prepared, 1);
        assert_in_range(span->count, 1, run_length - span->ordinal % run_length);
        return span->count * lm_random_uniform(&game->random, 0.8, 1.2);
    }
    assert_int_equal(span->share->first + span->ordinal, slice.first + *written);
    *written += span->count;
    return 0.15 * span->count;
}

/* Returns how many threads were busy on average. */
static double run_out(play *game, int threads) {
    lm_task tasks[MOST_THREADS] = {0};
    double ends[MOST_THREADS] = {0}, now = 0, busy = 0;
    while (!lm_schedule_is_done(&game->schedule)) {
        int next = -1;
        for (int i = 0; i < threads; i++) {
            if (!tasks[i].kind) {
                tasks[i] = lm_schedule_take_seal(&game->schedule);
                tasks[i] = tasks[i].kind ? tasks[i] : lm_schedule_take_work(&game->schedule);
                double cost = tasks[i].kind ? start(game, &tasks[i]) : 0;
                ends[i] = now + cost;
                busy += cost;
            }
            if (tasks[i].kind && (next < 0 || ends[i] < ends[next]))
                next = i;
        }
        CHECK(next >= 0, "no thread has anything to do");
        assert_in_range(game->held, 0, 3 * threads);
        now = ends[next];
        int *spent = lm_schedule_complete(&game->schedule, &tasks[next]);
        tasks[next] = (lm_task){0};
        if (spent) {
            ++*spent;
            game->held--;
        }
    }
    return busy / LM_MAX(now, 1e-9);
}

static void expect_none(void *prepared) {
    assert_null(prepared);
}

static double threads_busy(job what, uint64_t seed) {
    LM_AUTO(lm_plan) plan = plan_of(what.sources, what.samples, what.shard_samples, 0);
    LM_AUTO_FREE bool *due = lm_alloc_zeroed(plan.shards, sizeof *due);
    LM_AUTO_FREE int64_t *written = lm_alloc_zeroed(plan.shards, sizeof *written);
    LM_AUTO_FREE int *prepared = lm_alloc_zeroed(what.sources, sizeof *prepared);
    CHECK(due && written && prepared, "no memory");
    play game = {.random = seeded(seed), .written = written, .prepared = prepared};
    for (int i = 0; i < plan.shards; i++)
        due[i] = lm_random_unit(&game.random) >= what.kept;
    CHECK_OK(lm_schedule_create(&plan, due, what.run_length, what.threads, &game.schedule, &err));
    double busy = run_out(&game, what.threads);
    int64_t total = 0;
    for (int i = 0; i < plan.shards; i++) {
        assert_int_equal(written[i], due[i] ? lm_plan_slice(&plan, i).samples : 0);
        total += written[i];
    }
    assert_int_equal(game.schedule.written, total);
    assert_int_equal(game.held, 0);
    lm_schedule_destroy(&game.schedule, expect_none);
    return busy;
}

TEST(every_missing_sample_is_written_once_and_in_order) {
    lm_random random = seeded(2);
    for (int trial = 0; trial < 400; trial++) {
        job what = {.kept = trial % 3 * 0.4};
        what.sources = 1 + lm_random_below(&random, 40);
        what.samples = 1 + lm_random_below(&random, 1500);
        what.shard_samples = 1 + lm_random_below(&random, 1 << trial % 9);
        what.run_length = 1 + lm_random_below(&random, 1 << trial % 8);
        what.threads = 1 + lm_random_below(&random, 1 << trial % 7);
        threads_busy(what, trial);
    }
}

TEST(threads_are_kept_busy) {
    for (int threads = 2; threads <= MOST_THREADS; threads = threads == 2 ? 8 : threads * 8) {
        const job jobs[] = {{14 * threads, 2800 * threads, 256, 4, threads},
                            {20 * threads, 160 * threads, 256, 4, threads},
                            {1, 2000 * threads, 256, 4, threads},
                            {4 * threads, 4096 * threads, 1024, 128, threads}};
        for (size_t i = 0; i < LM_COUNT(jobs); i++) {
            double busy = threads_busy(jobs[i], i);
            CHECK(busy >= 0.925 * threads, "job %zu: %.2f of %d threads", i, busy, threads);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_missing_sample_is_written_once_and_in_order),
        cmocka_unit_test(threads_are_kept_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

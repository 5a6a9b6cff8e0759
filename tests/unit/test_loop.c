#include "tests/unit/check.h"

#include "core/loop.h"

enum { COUNT = 1000 };

/* Every turn from `first_bad` on that is a multiple of 7 fails. */
static lm_status run(lm_loop *loop, int threads, int first_bad, int *visits) {
#pragma omp parallel num_threads(threads)
    for (lm_turn turn = {0}; lm_loop_next(loop, &turn);) {
        visits[turn.index]++;
        if (turn.index >= first_bad && turn.index % 7 == 0)
            turn.status = LM_FAIL(&turn.err, LM_BAD_DATA, "%d", (int)turn.index);
    }
    return loop->status;
}

TEST(each_turn_up_to_the_first_failure_is_taken_once) {
    for (int trial = 0; trial < 60; trial++) {
        const int first_bad = trial * 21;
        int visits[COUNT] = {0};
        lm_loop loop = {COUNT, &err, .stretch = trial % 5 * 9};
        lm_status status = run(&loop, 1 + trial % 4, first_bad, visits);
        assert_int_equal(status, first_bad < COUNT ? LM_BAD_DATA : LM_OK);
        assert_true(!status || strtol(err.message, NULL, 10) == first_bad);
        for (int i = 0; i < COUNT; i++)
            assert_true(visits[i] == 1 || (i > first_bad && visits[i] == 0));
    }
}

static bool go_on(void *context, const char *unit, int64_t done, int64_t total) {
    (void)unit;
    return total == COUNT && done < *(int *)context;
}

TEST(progress_counts_turns_and_can_stop_them) {
    int visits[COUNT] = {0}, limit = COUNT + 1;
    const lm_progress progress = {go_on, .context = &limit};
    lm_loop whole = {COUNT, &err, 16, &progress, "things"};
    CHECK_OK(run(&whole, 3, COUNT, visits));
    assert_int_equal(whole.done, COUNT);
    limit = 10;
    lm_loop cut = {COUNT, &err, 1, &progress, "things"};
    CHECK_FAILS(run(&cut, 1, COUNT, visits), LM_STOPPED, "stopped after 10 of 1000 things");
    assert_true(visits[9] == 2 && visits[10] == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_turn_up_to_the_first_failure_is_taken_once),
        cmocka_unit_test(progress_counts_turns_and_can_stop_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "core/loop.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "core/geometry.h"

/* Ends a stretch. */
static void settle(lm_loop *loop, lm_turn *turn) {
#pragma omp critical(lm_loop)
    {
        const int64_t total = loop->total ? loop->total : loop->count;
        loop->done += turn->units;
        if (!turn->status && !loop->status &&
            !lm_progress_step(loop->progress, loop->unit, loop->done, total))
            turn->status =
                LM_FAIL(&turn->err, LM_STOPPED, "stopped after %" PRId64 " of %" PRId64 " %s",
                        loop->done, total, loop->unit);
        if (turn->status && (!loop->status || turn->index < loop->failed_at)) {
            *loop->err = turn->err;
            loop->failed_at = turn->status == LM_STOPPED ? -1 : turn->index;
            loop->status = turn->status;
        }
    }
    turn->units = 0;
}

bool lm_loop_next(lm_loop *loop, lm_turn *turn) {
    if (!turn->status && turn->index + 1 < turn->end) {
        turn->index++;
    } else {
        if (turn->status || (turn->units && loop->progress))
            settle(loop, turn);
        const int64_t stretch = LM_MAX(loop->stretch, 1);
        turn->index = atomic_fetch_add(&loop->next, stretch);
        turn->end = LM_MIN(turn->index + stretch, loop->count);
    }
    turn->units++;
    return turn->index < loop->count && (!loop->status || turn->index < loop->failed_at);
}

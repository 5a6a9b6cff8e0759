/* A loop that the threads of an OpenMP region share, and that can fail or be stopped:
 *
 *     lm_loop loop = {.count = count, .err = err};
 *     #pragma omp parallel num_threads(threads)
 *     for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
 *         turn.status = work(turn.index, &turn.err);
 *     return loop.status;
 *
 * Of several failures, the first in order is reported, whatever the threads. A turn that makes a
 * note does so in `omp critical(lm_loop)`, where the steps are reported. */
#ifndef LM_CORE_LOOP_H
#define LM_CORE_LOOP_H

#include "core/error.h"
#include "core/progress.h"

typedef struct {
    int64_t count;
    lm_error *err;
    int64_t stretch; /* consecutive turns that one thread takes; 0 is 1 */
    /* May be NULL. `done` may start above 0, and a `total` of 0 is `count`. */
    const lm_progress *progress;
    const char *unit;
    int64_t done, total;

    _Atomic lm_status status;
    _Atomic int64_t next, failed_at;
} lm_loop;

typedef struct {
    int64_t index;
    lm_status status;
    int64_t units; /* of progress; a turn adds 1, and may add more or take it back */
    int64_t end;   /* of this thread's stretch */
    lm_error err;
} lm_turn;

/* Records how `turn` ended, and makes it the next one. False when there is none. */
bool lm_loop_next(lm_loop *loop, lm_turn *turn);

#endif

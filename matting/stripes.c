#include "matting/stripes.h"

/* With fewer, a thread waits for the others longer than it works. */
enum { ITEMS_A_THREAD = 8192 };

lm_status lm_stripes_create(lm_stripes *stripes, int rows, int threads, lm_error *err) {
    const int count = (rows + LM_STRIPE_ROWS - 1) / LM_STRIPE_ROWS;
    *stripes = (lm_stripes){count, threads, lm_alloc_zeroed(count + 1, sizeof(int))};
    return stripes->firsts ? LM_OK : LM_FAIL_MEMORY(err);
}

int lm_stripes_threads(const lm_stripes *stripes) {
    const int busy = lm_stripes_items(stripes) / ITEMS_A_THREAD;
    const int threads = busy < stripes->threads ? busy : stripes->threads;
    return threads > 1 ? threads : 1;
}

void lm_stripes_run(const lm_stripes *stripes, bool odd_first, lm_stripe_work *work,
                    const void *context) {
#pragma omp parallel num_threads(lm_stripes_threads(stripes))
    for (int turn = 0; turn < 2; turn++) {
#pragma omp for schedule(dynamic)
        for (int i = turn ^ odd_first; i < stripes->count; i += 2)
            work(context, stripes->firsts[i], stripes->firsts[i + 1]);
    }
}

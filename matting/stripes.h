/* Items, such as a grid's cells, grouped into stripes of rows. Work on a stripe may touch the edges
 * of the two beside it, so the even stripes go together and then the odd ones: the order of every
 * sum is then the same on any number of threads. */
#ifndef LM_MATTING_STRIPES_H
#define LM_MATTING_STRIPES_H

#include <stdbool.h>

#include "core/memory.h"

enum { LM_STRIPE_ROWS = 32 };

typedef struct {
    int count, threads;
    int *firsts; /* count + 1 of them, to free() */
} lm_stripes;

/* Works on items `first` to `end` - 1. */
typedef void lm_stripe_work(const void *context, int first, int end);

/* Leaves `firsts` to be filled in. */
lm_status lm_stripes_create(lm_stripes *stripes, int rows, int threads, lm_error *err) LM_CHECKED;
/* With `odd_first` the order is reversed. */
void lm_stripes_run(const lm_stripes *stripes, bool odd_first, lm_stripe_work *work,
                    const void *context);
/* Fewer threads than allowed if there is too little to share. */
int lm_stripes_threads(const lm_stripes *stripes);

static inline int lm_stripes_items(const lm_stripes *stripes) {
    return stripes->firsts[stripes->count];
}

#endif

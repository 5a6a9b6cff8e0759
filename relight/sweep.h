/* One pass over a capture's lamps: prepared on many threads, then used in order, in bounded memory.
 */
#ifndef LM_RELIGHT_SWEEP_H
#define LM_RELIGHT_SWEEP_H

#include "core/progress.h"
#include "relight/capture.h"

typedef struct {
    const lm_capture *capture;
    int stride;          /* lamps in a step; the last step may have fewer */
    size_t scratch_size; /* bytes that each thread keeps from `prepare` to `use` */
    /* May be NULL. Called for each lamp, on any thread. */
    void (*prepare)(void *context, int lamp, const lm_image *image, void *scratch);
    /* Called for each step, one at a time and in order, with the image of its last lamp. */
    lm_status (*use)(void *context, int step, const lm_image *image, void *scratch, lm_error *err);
    void *context;
} lm_sweep;

/* `wanted` as lm_cpu_threads takes it, or fewer where frames are so large that more would fill the
 * memory. Each thread is taken to hold a few RGB images, and `extra` bytes. */
int lm_affordable_threads(lm_size frame, size_t extra, int wanted);

lm_status lm_sweep_run(const lm_sweep *sweep, int threads, const lm_progress *progress,
                       lm_error *err) LM_CHECKED;

#endif

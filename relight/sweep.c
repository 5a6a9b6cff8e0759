#include "relight/sweep.h"

#include <stdatomic.h>

#include "core/cpu.h"

int lm_affordable_threads(lm_size frame, size_t extra, int wanted) {
    /* Reading a lamp may hold its file, its image, a plate and an aligned copy. */
    const size_t budget = (size_t)2560 << 20, images_held = 4;
    size_t each = images_held * frame.width * frame.height * sizeof(float[3]) + extra;
    return (int)LM_CLAMP(budget / each, 1, (size_t)lm_cpu_threads(wanted));
}

static lm_status prepare(const lm_sweep *sweep, int first, int end, lm_image *image, void *scratch,
                         lm_error *err) {
    if (!scratch)
        return LM_FAIL_MEMORY(err);
    for (int lamp = first; lamp < end; lamp++) {
        lm_image_free(image);
        LM_TRY(sweep->capture->read(sweep->capture, lamp, image, err));
        if (sweep->prepare)
            sweep->prepare(sweep->context, lamp, image, scratch);
    }
    return LM_OK;
}

lm_status lm_sweep_run(const lm_sweep *sweep, int threads, const lm_progress *progress,
                       lm_error *err) {
    const lm_view *view = &sweep->capture->view;
    int lamps = view->lamp_count;
    _Atomic lm_status status = LM_OK;
#pragma omp parallel num_threads(lm_affordable_threads(view->size, sweep->scratch_size, threads))
    {
        LM_AUTO_FREE void *scratch = lm_alloc(sweep->scratch_size, 1);
        LM_AUTO(lm_image) image = {0};
#pragma omp for ordered schedule(dynamic)
        for (int first = 0; first < lamps; first += sweep->stride) {
            int end = LM_MIN(first + sweep->stride, lamps);
            lm_error why;
            lm_status mine = status ? LM_OK : prepare(sweep, first, end, &image, scratch, &why);
#pragma omp ordered
            if (!status) {
                if (!mine)
                    mine = sweep->use(sweep->context, first / sweep->stride, &image, scratch, &why);
                if (!mine && !lm_progress_step(progress, "lamps", end, lamps))
                    mine = LM_FAIL(&why, LM_STOPPED, "stopped before the last lamp");
                if (mine)
                    *err = why;
                status = mine;
            }
        }
    }
    return status;
}

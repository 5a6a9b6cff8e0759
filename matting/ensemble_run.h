/* All that `matte ensemble` does: photographs in, a folder of pseudo-labels out. */
#ifndef LM_MATTING_ENSEMBLE_RUN_H
#define LM_MATTING_ENSEMBLE_RUN_H

#include <jansson.h>

#include "core/options.h"
#include "core/progress.h"
#include "matting/ensemble.h"

typedef struct {
    const char *places[LM_LAYERS], *out;
    lm_texts matters; /* none stands for ours, one for each kind of guide in `places` */
    lm_ensemble_views views;
    double trim, timeout;
    int batch, threads;
    bool resume;
    const lm_progress *progress;
} lm_ensemble_request;

/* A photograph or a matter that fails is no error, but is in the report, which is as
 * docs/ensembles.md describes it. Whatever happens, the folder lists what was finished. */
lm_status lm_ensemble_run(const lm_ensemble_request *request, json_t **report,
                          lm_error *err) LM_CHECKED;

#endif

/* One-light images that lie in a caller's memory, and are read in place. */
#ifndef LM_RELIGHT_STACK_H
#define LM_RELIGHT_STACK_H

#include "core/array.h"
#include "relight/capture.h"

/* Checks the stack and describes it. `matte` may be NULL. Free `view` even if this fails. */
lm_status lm_stack_view(const lm_array *images, const double *lamps, int count,
                        const lm_array *matte, lm_view *view, lm_error *err) LM_CHECKED;
/* The sum of the images times their RGB weights. It does not depend on `threads`. */
lm_status lm_stack_relight(const lm_array *images, int count, const float *weights, int threads,
                           lm_image *sum, lm_error *err) LM_CHECKED;

#endif

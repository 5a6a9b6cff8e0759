/* Renders the shards that a corpus lacks, on many threads. Their number never changes a byte. */
#ifndef LM_GEN_ENGINE_H
#define LM_GEN_ENGINE_H

#include "gen/renderer.h"
#include "store/output.h"

/* `threads` threads compute, and a few more wait for the disk. The first error or request to stop
 * ends them all; the shards that were full by then are kept. */
lm_status lm_engine_run(const lm_renderer *renderer, const lm_catalogue *catalogue,
                        lm_output *output, int threads, const lm_progress *progress,
                        lm_error *err) LM_CHECKED;

#endif

/* Renders the shards that are due, on many threads. Their number never changes a byte. */
#ifndef LM_GEN_ENGINE_H
#define LM_GEN_ENGINE_H

#include "gen/workshop.h"
#include "store/output.h"

/* The output's threads compute, and a few more wait for the disk. The first error or request to
 * stop ends them all; the shards that were full by then are kept. */
lm_status lm_engine_run(const lm_workshop *workshop, lm_output *output, lm_error *err) LM_CHECKED;

#endif

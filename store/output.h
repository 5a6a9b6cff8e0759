/* The folder that a corpus is written to, through any number of interruptions.
 *
 * plan.json comes first and corpus.json last. In between, .work holds the shards being written and
 * a receipt for each one finished. Every file appears whole, by a rename. */
#ifndef LM_STORE_OUTPUT_H
#define LM_STORE_OUTPUT_H

#include "store/manifest.h"
#include "store/shard.h"

/* Borrows the folder's name and the plan. Start it zeroed. */
typedef struct {
    const char *folder;
    const lm_plan *plan;
    lm_receipt *receipts; /* one a shard */
    bool complete;
} lm_output;

/* Refuses a folder that cannot be written or that holds anything but this plan's corpus. It writes
 * nothing, and the plan may be only started. */
lm_status lm_output_check(const char *folder, const lm_plan *plan, lm_error *err) LM_CHECKED;
/* Starts the corpus, or finds which shards of it are there and sound. */
lm_status lm_output_open(const char *folder, const lm_plan *plan, int threads,
                         const lm_progress *progress, lm_output *output, lm_error *err) LM_CHECKED;
/* Threads may call these two at once, for different shards. */
lm_status lm_output_create_shard(const lm_output *output, int shard, const lm_fields *fields,
                                 lm_compression compression, lm_shard **file,
                                 lm_error *err) LM_CHECKED;
lm_status lm_output_publish_shard(lm_output *output, int shard, lm_shard *file,
                                  lm_error *err) LM_CHECKED;
/* Once every shard has its receipt: writes the manifest and clears up. */
lm_status lm_output_finish(lm_output *output, lm_error *err) LM_CHECKED;
void lm_output_free(lm_output *output);

#endif

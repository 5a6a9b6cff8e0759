/* The folder that a corpus is written to, by any number of processes and through any number of
 * interruptions. They share no lock: whoever writes a file writes the same bytes.
 *
 * plan.json comes first and corpus.json last. In between, .work holds the shards being written and
 * a receipt for each one finished. Every file appears whole, by a rename. */
#ifndef LM_STORE_OUTPUT_H
#define LM_STORE_OUTPUT_H

#include "store/manifest.h"
#include "store/shard.h"

/* Refuses a folder that cannot be written, or that holds anything but a corpus which the started
 * plan may resume or `extend`. Reads that corpus's plan, if any, into zeroed `stored`. It writes
 * nothing. */
lm_status lm_output_check(const char *folder, const lm_plan *plan, bool extend, lm_plan *stored,
                          lm_error *err) LM_CHECKED;
/* Puts the folder's name and the remedy around a message that says how two plans differ. */
lm_status lm_output_refuse(const char *folder, lm_status status, lm_error *err) LM_CHECKED;
/* Makes `plan` the folder's, in place of `stored`, which is zeroed if there was none; and keeps the
 * catalogue's fingerprints beside it. Fails if another process has put another plan there. */
lm_status lm_output_fix_plan(const char *folder, const lm_plan *plan, const lm_plan *stored,
                             lm_catalogue *catalogue, lm_error *err) LM_CHECKED;

/* Sets `finished`, one a shard, from four listings of folders: no shard or receipt is opened. */
lm_status lm_output_look(const char *folder, const lm_plan *plan, bool *finished,
                         lm_error *err) LM_CHECKED;

typedef struct {
    const char *folder; /* its plan is `plan` */
    const lm_plan *plan;
    lm_part task; /* zeroed for all the shards */
    /* The first so many shards are not read if their size and time agree with their receipts. */
    int trusted;
    int threads;
    const lm_progress *progress;
} lm_output_request;

/* Borrows what the request does. Start it zeroed, and free it even if opening fails. */
typedef struct {
    lm_output_request request;
    /* One a shard. Only the task's own shards are looked at. */
    lm_receipt *receipts;
    bool *due, *damaged;
    /* Of the task's own shards. */
    int shards, due_shards;
    int64_t samples, due_samples;
    bool complete; /* corpus.json is there, and they bear it out */
} lm_output;

/* Finds which of the task's shards are there and sound, and makes ready for the others. A lost
 * receipt is made again from its shard. */
lm_status lm_output_open(const lm_output_request *request, lm_output *output,
                         lm_error *err) LM_CHECKED;
/* Threads may call these two at once, for different shards. */
lm_status lm_output_create_shard(const lm_output *output, int shard, const lm_fields *fields,
                                 lm_compression compression, lm_shard **file,
                                 lm_error *err) LM_CHECKED;
lm_status lm_output_publish_shard(lm_output *output, int shard, lm_shard *file,
                                  lm_error *err) LM_CHECKED;
/* Once no shard is due: writes the manifest, unless this is a task, and clears up after one. */
lm_status lm_output_finish(lm_output *output, lm_error *err) LM_CHECKED;
/* Whether a failure since opening may only be that another process finished and cleared up. */
bool lm_output_was_overtaken(const lm_output *output);
void lm_output_free(lm_output *output);

#endif

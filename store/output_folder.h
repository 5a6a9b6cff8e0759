/* The names in a corpus's folder, and the ways its files come and go. */
#ifndef LM_STORE_OUTPUT_FOLDER_H
#define LM_STORE_OUTPUT_FOLDER_H

#include <jansson.h>
#include <limits.h>

#include "formats/file.h"

#define LM_PLAN_FILE "plan.json"
#define LM_MANIFEST_FILE "corpus.json"
#define LM_WORK ".work"
/* Apart, so that listing the work in progress costs nothing for each finished shard. */
#define LM_RECEIPTS LM_WORK "/receipts"
#define LM_WITHDRAWN LM_WORK "/" LM_MANIFEST_FILE
/* In LM_WORK, followed by a shard's number: its file is known to be wrong. */
#define LM_DAMAGED "damaged-"
/* In LM_WORK: how the corpus was sent to a cluster. */
#define LM_SUBMISSION "submission.json"

enum { LM_LONGEST_FOLDER = PATH_MAX - 256 };

typedef struct {
    char text[PATH_MAX];
} lm_inner_path;

lm_inner_path lm_inside(const char *folder, const char *format, ...) LM_PRINTF(2);

/* Syncs a finished temporary file, and gives it its name in `folder`. Unless `replace`, a file that
 * has the name is kept where there are hard links, so that of two processes one sees the other's.
 * The temporary name is gone afterwards, whatever happens. */
lm_status lm_output_place(const char *part, const char *folder, const char *name, bool replace,
                          lm_error *err) LM_CHECKED;
/* The same for JSON, which it seals. */
lm_status lm_output_place_json(const json_t *json, const char *folder, const char *name,
                               bool replace, lm_error *err) LM_CHECKED;
/* Puts this in the place of a plan.json that is lost, damaged or says less. */
lm_status lm_output_replace_plan(const char *folder, const json_t *plan, lm_error *err) LM_CHECKED;
/* NULL if the file is missing or damaged. */
json_t *lm_output_read_sealed(const char *path);
/* A corpus that needs work must not look complete, but its manifest still vouches for the sound
 * shards. */
lm_status lm_output_withdraw_manifest(const char *folder, lm_error *err) LM_CHECKED;

/* Removes what ended processes of this host left. */
void lm_output_sweep_abandoned(const char *folder);
/* Removes LM_WORK, but no file in it that lightmill did not make. */
void lm_output_sweep_all(const char *folder);

/* Calls `found` for each name in `folder` that is `before`, a number and `after`. A folder that is
 * not there has none. */
lm_status lm_output_list_numbers(const char *folder, const char *before, const char *after,
                                 void (*found)(void *context, int number), void *context,
                                 lm_error *err) LM_CHECKED;

#endif

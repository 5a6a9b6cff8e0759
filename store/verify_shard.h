/* Whether one shard is whole, judged from the shard alone. */
#ifndef LM_STORE_VERIFY_SHARD_H
#define LM_STORE_VERIFY_SHARD_H

#include "store/manifest.h"
#include "store/reader.h"

/* Start it zeroed, and free it even if the check fails. */
typedef struct {
    lm_receipt receipt;
    int64_t samples, chunks;
    json_t *attributes;
    /* The first damaged chunk, if the damage lies in one: else `field` is empty. */
    char field[LM_MAX_FIELD_NAME];
    int64_t first_sample, last_sample;
} lm_shard_report;
void lm_shard_report_free(lm_shard_report *report);

/* Checks the seal, which covers every byte, and each chunk's checksum. Damage is LM_BAD_DATA. The
 * message names the file and the cause; the caller appends the remedy. Any thread may call it. */
lm_status lm_verify_shard(const char *path, lm_shard_report *report, lm_error *err) LM_CHECKED;
/* The same, and that it is this shard of this plan. */
lm_status lm_verify_planned_shard(const char *path, const lm_plan *plan, int shard,
                                  lm_shard_report *report, lm_error *err) LM_CHECKED;

#endif

/* What a corpus says of itself, as JSON: each shard's attributes, the receipt for a finished shard,
 * and the manifest that gathers the receipts. A function that returns JSON gives a new reference,
 * or NULL for lack of memory. */
#ifndef LM_STORE_MANIFEST_H
#define LM_STORE_MANIFEST_H

#include "store/plan.h"

/* Zeroed for a shard that is not finished. */
typedef struct {
    lm_hash hash;
    int64_t bytes;
} lm_receipt;

json_t *lm_shard_attributes(const lm_plan *plan, int shard);

/* Of a manifest or a stored plan. */
bool lm_record_is_of_plan(const lm_plan *plan, const json_t *json);
/* Whether `hash`, the `plan` of a shard, is that of any round of a manifest or a stored plan. */
bool lm_record_admits(const json_t *record, const json_t *hash);

json_t *lm_receipt_json(const lm_plan *plan, int shard, lm_receipt receipt);
/* Zeroed unless `json`, which may be NULL, is a receipt of this shard. */
lm_receipt lm_receipt_parse(const lm_plan *plan, int shard, const json_t *json);

/* `receipts` has one for each shard of the plan. */
json_t *lm_manifest_json(const lm_plan *plan, const lm_receipt *receipts);
/* Fills `receipts`, and says whether `manifest`, which may be NULL, is a whole one of this plan.
 * That of an earlier round fills the receipts that it has. */
bool lm_manifest_parse(const lm_plan *plan, const json_t *manifest, lm_receipt *receipts);

#endif

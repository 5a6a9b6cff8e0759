/* Making a lost receipt or plan again. A manifest is only those two together. */
#ifndef LM_STORE_REBUILD_H
#define LM_STORE_REBUILD_H

#include "store/manifest.h"

/* Reads the whole shard. Unless it is sound to the last bit and is this shard of this plan, the
 * receipt is zeroed and the error says why. Any thread may call it. */
lm_status lm_rebuild_receipt(const char *folder, const lm_plan *plan, int shard,
                             lm_receipt *receipt, lm_error *err) LM_CHECKED;

/* The plan of a folder whose plan.json is lost or damaged: from its manifest, or else from the
 * first or last shard of its latest round. It does not say where the inputs lie, nor, if it is from
 * a shard, which were skipped. Nothing is written. Free `plan` even if this fails. */
lm_status lm_rebuild_plan(const char *folder, lm_plan *plan, lm_error *err) LM_CHECKED;
/* As lm_plan_read, but a plan that is lost or damaged is rebuilt and put back. */
lm_status lm_rebuild_plan_file(const char *folder, const lm_progress *progress, lm_plan *plan,
                               lm_error *err) LM_CHECKED;

#endif

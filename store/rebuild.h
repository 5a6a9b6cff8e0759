/* Making a lost receipt, manifest or plan again from the shards. */
#ifndef LM_STORE_REBUILD_H
#define LM_STORE_REBUILD_H

#include "store/manifest.h"

/* Reads the whole shard. Unless it is sound to the last bit and is this shard of this plan, the
 * receipt is zeroed and the error says why. Any thread may call it. */
lm_status lm_rebuild_receipt(const char *folder, const lm_plan *plan, int shard,
                             lm_receipt *receipt, lm_error *err) LM_CHECKED;

#endif

#include "store/rebuild.h"

#include "store/verify_shard.h"

static bool agree(const json_t *a, const json_t *b, const char *key) {
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

lm_status lm_rebuild_receipt(const char *folder, const lm_plan *plan, int shard,
                             lm_receipt *receipt, lm_error *err) {
    *receipt = (lm_receipt){0};
    LM_AUTO_FREE char *path = lm_format("%s/%s", folder, lm_plan_slice(plan, shard).path);
    json_auto_t *wanted = lm_shard_attributes(plan, shard);
    if (!path || !wanted)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_shard_report) report = {0};
    LM_TRY(lm_verify_shard(path, &report, err));
    if (!agree(report.attributes, wanted, "plan") || !agree(report.attributes, wanted, "shard"))
        return LM_FAIL(err, LM_BAD_DATA, "%s: not the shard that the plan puts there", path);
    *receipt = report.receipt;
    return LM_OK;
}

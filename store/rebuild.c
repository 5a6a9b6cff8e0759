#include "store/rebuild.h"

#include "core/geometry.h"
#include "store/output_folder.h"
#include "store/seal.h"
#include "store/summary.h"
#include "store/verify_shard.h"

lm_status lm_rebuild_receipt(const char *folder, const lm_plan *plan, int shard,
                             lm_receipt *receipt, lm_error *err) {
    *receipt = (lm_receipt){0};
    lm_inner_path path = lm_inside(folder, "%s", lm_plan_slice(plan, shard).path);
    LM_AUTO(lm_shard_report) report = {0};
    LM_TRY(lm_verify_planned_shard(path.text, plan, shard, &report, err));
    *receipt = report.receipt;
    return LM_OK;
}

static lm_inner_path shard_path(const char *folder, lm_split split, int number) {
    return lm_inside(folder, LM_SHARD_PATH, lm_split_name(split), number);
}

/* Takes the plan that this shard carries, if it is of a later round than the one at hand. The plan
 * bears out its own hash, so the rest of the shard may be damaged. */
static bool take_later(const char *folder, lm_split split, int number, lm_plan *plan) {
    LM_AUTO(lm_reader) reader = {0};
    LM_AUTO(lm_plan) carried = {0};
    lm_error ignored;
    if (lm_reader_open(shard_path(folder, split, number).text, &reader, &ignored) ||
        lm_plan_parse(json_object_get(reader.attributes, "whole_plan"), &carried, &ignored) ||
        carried.round_count <= plan->round_count)
        return false;
    lm_plan_free(plan);
    *plan = carried;
    carried = (lm_plan){0};
    return true;
}

static void keep_highest(void *highest, int number) {
    *(int *)highest = LM_MAX(*(int *)highest, number);
}

static lm_status plan_from_shards(const char *folder, lm_plan *plan, lm_error *err) {
    int highest[LM_SPLITS] = {-1, -1, -1};
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        LM_TRY(lm_output_list_numbers(lm_inside(folder, "%s", lm_split_name(split)).text, "shard-",
                                      ".h5", keep_highest, &highest[split], err));
        take_later(folder, split, highest[split], plan);
    }
    /* The next round starts where the one at hand ends. */
    for (int split = 0; split < LM_SPLITS;)
        split = take_later(folder, split, plan->split_shards[split], plan) ? 0 : split + 1;
    for (lm_split split = 0; split < LM_SPLITS; split++)
        if (highest[split] >= plan->split_shards[split])
            return LM_FAIL(
                err, LM_BAD_DATA,
                "%s: no plan that is left accounts for this shard; restore plan.json, or "
                "move away the shards that it lacks",
                shard_path(folder, split, highest[split]).text);
    if (!plan->json)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s: not a corpus: it has no plan.json, corpus.json or shard to go by; name a "
            "folder that 'lightmill gen' wrote",
            folder);
    json_auto_t *repairs = json_object();
    if (!lm_repairs_sum(json_object_get(plan->json, "sources"), repairs) ||
        json_object_set(plan->json, "repairs", repairs))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

lm_status lm_rebuild_plan(const char *folder, lm_plan *plan, lm_error *err) {
    *plan = (lm_plan){0};
    json_auto_t *manifest = lm_output_read_sealed(lm_inside(folder, LM_MANIFEST_FILE).text);
    return manifest ? lm_plan_parse(manifest, plan, err) : plan_from_shards(folder, plan, err);
}

lm_status lm_rebuild_plan_file(const char *folder, const lm_progress *progress, lm_plan *plan,
                               lm_error *err) {
    lm_inner_path path = lm_inside(folder, LM_PLAN_FILE);
    lm_status status = lm_plan_read(folder, plan, err);
    lm_error ignored;
    if (status != LM_BAD_DATA || lm_seal_read_json(path.text, NULL, &ignored) == LM_OK)
        return status;
    lm_plan_free(plan);
    LM_TRY(lm_rebuild_plan(folder, plan, err));
    if (json_object_update_missing_new(plan->json, json_pack("{s[]}", "skipped")))
        return LM_FAIL_MEMORY(err);
    lm_progress_note(progress,
                     "%s was lost or damaged, and is rebuilt; the same 'lightmill gen' again adds "
                     "where its inputs lie",
                     path.text);
    return lm_output_replace_plan(folder, plan->json, err);
}

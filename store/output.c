/* Which shards a folder has, and adding the others. */
#include "store/output.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/loop.h"
#include "formats/json.h"
#include "store/output_folder.h"
#include "store/rebuild.h"

static lm_inner_path receipt_path(const lm_output *output, int shard) {
    return lm_inside(output->request.folder, LM_RECEIPTS "/%d.json", shard);
}

static lm_inner_path damage_path(const lm_output *output, int shard) {
    return lm_inside(output->request.folder, LM_WORK "/" LM_DAMAGED "%d", shard);
}

static lm_inner_path shard_path(const lm_output *output, int shard) {
    return lm_inside(output->request.folder, "%s", lm_plan_slice(output->request.plan, shard).path);
}

typedef struct {
    const lm_plan *plan;
    bool *flags;
    bool value;
    lm_split split; /* LM_SPLITS if the numbers are the plan's own */
} marker;

static void mark(void *context, int number) {
    const marker *m = context;
    int shard = m->split < LM_SPLITS ? lm_plan_shard_numbered(m->plan, m->split, number) : number;
    if (shard >= 0 && shard < m->plan->shards)
        m->flags[shard] = m->value;
}

static lm_status mark_damaged(const char *folder, marker m, lm_error *err) {
    m.split = LM_SPLITS;
    return lm_output_list_numbers(lm_inside(folder, LM_WORK).text, LM_DAMAGED, "", mark, &m, err);
}

lm_status lm_output_look(const char *folder, const lm_plan *plan, bool *finished, lm_error *err) {
    memset(finished, 0, plan->shards * sizeof *finished);
    for (lm_split split = 0; split < LM_SPLITS; split++)
        LM_TRY(lm_output_list_numbers(lm_inside(folder, "%s", lm_split_name(split)).text, "shard-",
                                      ".h5", mark, &(marker){plan, finished, true, split}, err));
    return mark_damaged(folder, (marker){plan, finished, false}, err);
}

/* Not synced: a lost receipt is made again from its shard. */
static lm_status write_receipt(const lm_output *output, int shard, lm_error *err) {
    json_auto_t *json = lm_receipt_json(output->request.plan, shard, output->receipts[shard]);
    return lm_json_write(receipt_path(output, shard).text, json, err);
}

static int64_t time_of(const struct stat *facts) {
    return facts->st_mtim.tv_sec * INT64_C(1000000000) + facts->st_mtim.tv_nsec;
}

static int64_t time_written(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? time_of(&facts) : 0;
}

/* `vouched` is when the manifest that filled the receipts was written. */
static bool bears_out_receipt(lm_output *output, int shard, const struct stat *facts,
                              int64_t vouched) {
    lm_receipt *receipt = &output->receipts[shard];
    lm_error ignored;
    json_auto_t *json = NULL;
    if (!output->complete && !lm_json_read(receipt_path(output, shard).text, &json, &ignored)) {
        *receipt = lm_receipt_parse(output->request.plan, shard, json);
        vouched = time_written(receipt_path(output, shard).text);
    }
    if (!receipt->bytes || receipt->bytes != facts->st_size)
        return false;
    if (shard < output->request.trusted && !output->damaged[shard] && time_of(facts) <= vouched)
        return true;
    lm_hash hash;
    return !lm_file_hash(shard_path(output, shard).text, &hash, &ignored) &&
           lm_hash_equal(hash, receipt->hash);
}

typedef enum { KEPT, REBUILT, MISSING, DAMAGED } finding;

static finding survey_shard(lm_output *output, int shard, int64_t vouched) {
    const lm_output_request *request = &output->request;
    struct stat facts;
    lm_error ignored;
    if (stat(shard_path(output, shard).text, &facts) != 0)
        return MISSING;
    if (bears_out_receipt(output, shard, &facts, vouched))
        return KEPT;
    return lm_rebuild_receipt(request->folder, request->plan, shard, &output->receipts[shard],
                              &ignored)
               ? DAMAGED
               : REBUILT;
}

static bool is_own(const lm_output *output, int shard) {
    return lm_part_has(output->request.task, output->request.plan, shard);
}

static lm_status survey(lm_output *output, int64_t vouched, uint8_t *findings, lm_error *err) {
    const lm_output_request *request = &output->request;
    lm_loop loop = {request->plan->shards,  err, 1, request->progress, "shards checked",
                    .total = output->shards};
#pragma omp parallel num_threads(request->threads)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        const int shard = (int)turn.index;
        turn.units = is_own(output, shard);
        if (turn.units && (findings[shard] = survey_shard(output, shard, vouched)) == DAMAGED)
#pragma omp critical(lm_loop)
            lm_progress_note(request->progress, "%s is damaged, and must be made again",
                             shard_path(output, shard).text);
    }
    return loop.status;
}

/* Fills the receipts from the manifest, or else from one that was withdrawn. */
static lm_status read_manifest(lm_output *output, int64_t *vouched, lm_error *err) {
    const char *folder = output->request.folder;
    const lm_plan *plan = output->request.plan;
    lm_inner_path path = lm_inside(folder, LM_MANIFEST_FILE);
    json_auto_t *manifest = lm_output_read_sealed(path.text);
    bool present = manifest;
    if (present && !lm_record_admits(plan->json, json_object_get(manifest, "plan")))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its " LM_MANIFEST_FILE " and its " LM_PLAN_FILE " are of different "
                       "corpora; restore the right file, or choose another folder",
                       folder);
    if (!present)
        manifest = lm_output_read_sealed((path = lm_inside(folder, LM_WITHDRAWN)).text);
    *vouched = time_written(path.text);
    output->complete = lm_manifest_parse(plan, manifest, output->receipts) && present;
    return LM_OK;
}

/* Writes down what the survey found, for `finalize` and `status`, which read no shard. */
static lm_status record(lm_output *output, int shard, finding found, lm_error *err) {
    if (output->damaged[shard] && found != DAMAGED)
        unlink(damage_path(output, shard).text);
    output->damaged[shard] = found == DAMAGED;
    if (found == REBUILT)
        return write_receipt(output, shard, err);
    return found == DAMAGED ? lm_file_create(damage_path(output, shard).text, NULL, 0, err) : LM_OK;
}

static lm_status make_ready(lm_output *output, bool had_manifest, const uint8_t *findings,
                            lm_error *err) {
    const char *folder = output->request.folder;
    const lm_plan *plan = output->request.plan;
    LM_TRY(lm_folder_create(lm_inside(folder, LM_RECEIPTS).text, err));
    /* One that has appeared since is another process's, which has made what this one lacks. */
    if (had_manifest)
        LM_TRY(lm_output_withdraw_manifest(folder, err));
    lm_output_sweep_abandoned(folder);
    for (int shard = 0; shard < plan->shards; shard++)
        if (is_own(output, shard))
            LM_TRY(record(output, shard, findings[shard], err));
    for (int split = 0; split < LM_SPLITS; split++)
        if (plan->split_shards[split])
            LM_TRY(lm_folder_create(lm_inside(folder, "%s", lm_split_name(split)).text, err));
    return LM_OK;
}

lm_status lm_output_open(const lm_output_request *request, lm_output *output, lm_error *err) {
    const lm_plan *plan = request->plan;
    *output = (lm_output){*request, lm_alloc_zeroed(plan->shards, sizeof(lm_receipt)),
                          lm_alloc_zeroed(plan->shards, sizeof(bool)),
                          lm_alloc_zeroed(plan->shards, sizeof(bool))};
    LM_AUTO_FREE uint8_t *findings = lm_alloc_zeroed(plan->shards, 1);
    if (!output->receipts || !output->due || !output->damaged || !findings)
        return LM_FAIL_MEMORY(err);
    for (int shard = 0; shard < plan->shards; shard++)
        output->shards += is_own(output, shard);
    bool had_manifest = lm_folder_holds(request->folder, LM_MANIFEST_FILE);
    int64_t vouched;
    LM_TRY(read_manifest(output, &vouched, err));
    had_manifest |= output->complete;
    LM_TRY(mark_damaged(request->folder, (marker){plan, output->damaged, true}, err));
    LM_TRY(survey(output, vouched, findings, err));
    for (int shard = 0; shard < plan->shards; shard++) {
        int samples = is_own(output, shard) ? lm_plan_slice(plan, shard).samples : 0;
        output->due[shard] = findings[shard] >= MISSING;
        output->samples += samples;
        output->due_samples += output->due[shard] ? samples : 0;
        output->due_shards += output->due[shard];
        output->complete &= findings[shard] == KEPT;
        if (output->due[shard] || !samples)
            output->receipts[shard] = (lm_receipt){0};
    }
    return output->complete ? LM_OK : make_ready(output, had_manifest, findings, err);
}

lm_status lm_output_create_shard(const lm_output *output, int shard, const lm_fields *fields,
                                 lm_compression compression, lm_shard **file, lm_error *err) {
    const lm_output_request *request = &output->request;
    lm_slice slice = lm_plan_slice(request->plan, shard);
    LM_AUTO_FREE char *part =
        lm_file_temporary_name(lm_inside(request->folder, LM_WORK).text, lm_path_name(slice.path));
    json_auto_t *attributes = lm_shard_attributes(request->plan, shard);
    if (!part || !attributes)
        return LM_FAIL_MEMORY(err);
    return lm_shard_create(part, fields, compression, slice.samples, attributes, file, err);
}

lm_status lm_output_publish_shard(lm_output *output, int shard, lm_shard *file, lm_error *err) {
    lm_receipt *receipt = &output->receipts[shard];
    LM_TRY(lm_shard_publish(file, shard_path(output, shard).text, &receipt->hash, &receipt->bytes,
                            err));
    return record(output, shard, REBUILT, err);
}

static bool has_manifest(const lm_output *output) {
    return lm_folder_holds(output->request.folder, LM_MANIFEST_FILE);
}

static lm_status write_manifest(const lm_output *output, lm_error *err) {
    const lm_output_request *request = &output->request;
    json_auto_t *stored = lm_output_read_sealed(lm_inside(request->folder, LM_PLAN_FILE).text);
    if (!lm_record_is_of_plan(request->plan, stored))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its plan was changed or extended meanwhile; finish that one",
                       request->folder);
    json_auto_t *manifest = lm_manifest_json(request->plan, output->receipts);
    return lm_output_place_json(manifest, request->folder, LM_MANIFEST_FILE, false, err);
}

lm_status lm_output_finish(lm_output *output, lm_error *err) {
    if (!output->complete && !output->request.task.count)
        LM_TRY(write_manifest(output, err));
    /* A task that was overtaken may have made .work again, and nothing else will come by. */
    output->complete = has_manifest(output);
    if (output->complete)
        lm_output_sweep_all(output->request.folder);
    return LM_OK;
}

bool lm_output_was_overtaken(const lm_output *output) {
    return has_manifest(output) || !lm_folder_holds(output->request.folder, LM_RECEIPTS);
}

void lm_output_free(lm_output *output) {
    free(output->receipts);
    free(output->due);
    free(output->damaged);
    *output = (lm_output){0};
}

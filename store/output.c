#include "store/output.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "formats/file.h"
#include "formats/json.h"
#include "store/seal.h"

#define PLAN "plan.json"
#define MANIFEST "corpus.json"
#define WORK ".work"

enum { LONGEST_FOLDER = PATH_MAX - 256 };

typedef struct {
    char text[PATH_MAX];
} path;

static path inside(const char *folder, const char *name) {
    path joined;
    snprintf(joined.text, sizeof joined.text, "%.*s/%s", LONGEST_FOLDER, folder, name);
    return joined;
}

static path receipt_path(const lm_output *output, int shard) {
    char name[40];
    snprintf(name, sizeof name, WORK "/receipt-%d.json", shard);
    return inside(output->folder, name);
}

static path shard_path(const lm_output *output, int shard) {
    return inside(output->folder, lm_plan_slice(output->plan, shard).path);
}

static lm_status check_writable(const char *folder, lm_error *err) {
    LM_AUTO_FREE char *above = lm_path_folder(folder);
    if (!above)
        return LM_FAIL_MEMORY(err);
    if (access(inside(folder, ".").text, W_OK | X_OK) == 0)
        return LM_OK;
    if (errno == ENOENT && strcmp(above, folder) != 0)
        return check_writable(above, err);
    return LM_FAIL_ERRNO(err, "%s: cannot write a corpus there", folder);
}

static lm_status check_empty(const char *folder, lm_error *err) {
    static const char *const harmless[] = {".", "..", WORK, "lost+found"};
    DIR *list = opendir(folder);
    if (!list)
        return lm_path_is_folder(folder) ? LM_FAIL_ERRNO(err, "%s: cannot list it", folder) : LM_OK;
    lm_status status = LM_OK;
    for (const struct dirent *entry; !status && (entry = readdir(list));) {
        size_t i = 0;
        while (i < LM_COUNT(harmless) && strcmp(entry->d_name, harmless[i]) != 0)
            i++;
        if (i == LM_COUNT(harmless))
            status = LM_FAIL(err, LM_BAD_USAGE,
                             "%s: not empty (it holds %s), and not a corpus, as it has no " PLAN
                             "; choose a new or empty folder",
                             folder, entry->d_name);
    }
    closedir(list);
    return status;
}

static lm_status check_plan(const char *folder, const lm_plan *plan, lm_error *err) {
    json_auto_t *stored = NULL;
    lm_error cause;
    LM_TRY(lm_json_read(inside(folder, PLAN).text, &stored, err));
    if (!json_object_get(stored, "renderer"))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: not a corpus, as its " PLAN " is not lightmill's; choose a new or "
                       "empty folder",
                       folder);
    lm_status status = lm_plan_compare(plan, stored, &cause);
    if (status)
        lm_error_set(err,
                     "%s holds another corpus: %s; repeat what made it, or choose another folder",
                     folder, cause.message);
    return status;
}

lm_status lm_output_check(const char *folder, const lm_plan *plan, lm_error *err) {
    if (strlen(folder) > LONGEST_FOLDER)
        return LM_FAIL(err, LM_BAD_USAGE, "%.100s...: too long a name for a folder", folder);
    if (lm_path_exists(folder) && !lm_path_is_folder(folder))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: not a folder; choose a new or empty one", folder);
    /* In this order, so that a plan which another process writes meanwhile is seen as a plan. */
    lm_status emptiness = check_empty(folder, err);
    LM_TRY(lm_path_exists(inside(folder, PLAN).text) ? check_plan(folder, plan, err) : emptiness);
    return lm_path_exists(inside(folder, MANIFEST).text) ? LM_OK : check_writable(folder, err);
}

/* Never replaces a file where the file system has hard links, so that of two processes that start
 * at once, one sees the other's plan. */
static lm_status write_lasting(const char *folder, const char *name, const json_t *json,
                               lm_error *err) {
    LM_AUTO_FREE char *part = lm_file_temporary_name(inside(folder, WORK).text, name);
    if (!part)
        return LM_FAIL_MEMORY(err);
    path target = inside(folder, name);
    LM_TRY(lm_seal_write_json(part, json, err));
    lm_status status = lm_file_sync(part, err);
    if (!status && link(part, target.text) && errno != EEXIST && rename(part, target.text))
        status = LM_FAIL_ERRNO(err, "%s: cannot write it", target.text);
    unlink(part);
    return status ? status : lm_file_sync(folder, err);
}

static bool is_work_file(const char *name) {
    return fnmatch("receipt-*.json", name, 0) == 0 || fnmatch(".*@*.part", name, 0) == 0 ||
           strcmp(name, MANIFEST) == 0;
}

/* A file that will not go only takes up room, so this cannot fail. */
static void sweep(const char *folder, bool (*unwanted)(const char *name)) {
    DIR *list = opendir(inside(folder, WORK).text);
    if (!list)
        return;
    for (const struct dirent *entry; (entry = readdir(list));)
        if (unwanted(entry->d_name))
            unlinkat(dirfd(list), entry->d_name, 0);
    closedir(list);
}

/* NULL if the file is missing or damaged: all that it would have said can be made again. */
static json_t *read_record(const char *file) {
    json_t *json = NULL;
    lm_error ignored;
    return lm_json_read(file, &json, &ignored) == LM_OK ? json : NULL;
}

/* Drops the shard's receipt unless the file bears it out. True if the file is there but wrong. */
static bool survey_shard(lm_output *output, int shard) {
    lm_receipt *receipt = &output->receipts[shard];
    path file = shard_path(output, shard);
    bool exists = lm_path_exists(file.text);
    json_auto_t *json = exists ? read_record(receipt_path(output, shard).text) : NULL;
    if (json)
        *receipt = lm_receipt_parse(output->plan, json);
    lm_hash hash;
    lm_error ignored;
    if (!receipt->bytes ||
        (lm_file_hash(file.text, &hash, &ignored) == LM_OK && lm_hash_equal(hash, receipt->hash)))
        return false;
    *receipt = (lm_receipt){0};
    return exists;
}

static lm_status survey(lm_output *output, int threads, const lm_progress *progress,
                        lm_error *err) {
    const lm_plan *plan = output->plan;
    json_auto_t *manifest = read_record(inside(output->folder, MANIFEST).text);
    json_auto_t *withdrawn = read_record(inside(output->folder, WORK "/" MANIFEST).text);
    if (manifest && !lm_record_is_of_plan(plan, manifest))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its " MANIFEST " and its " PLAN " are of different corpora; restore "
                       "the right file, or choose another folder",
                       output->folder);
    output->complete =
        lm_manifest_parse(plan, manifest ? manifest : withdrawn, output->receipts) && manifest;
    atomic_bool stopped = false;
    int done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int shard = 0; shard < plan->shards; shard++) {
        if (stopped)
            continue;
        bool damaged = survey_shard(output, shard);
#pragma omp critical(lm_output_survey)
        {
            output->complete &= output->receipts[shard].bytes > 0;
            if (damaged)
                lm_progress_note(progress, "%s is damaged, and will be made again",
                                 shard_path(output, shard).text);
            if (!lm_progress_step(progress, "shards checked", ++done, plan->shards))
                stopped = true;
        }
    }
    return stopped ? LM_FAIL(err, LM_STOPPED, "stopped while checking the shards") : LM_OK;
}

/* A corpus that needs work must not look complete, but its manifest still vouches for the sound
 * shards. */
static lm_status withdraw_manifest(const char *folder, lm_error *err) {
    path manifest = inside(folder, MANIFEST);
    if (rename(manifest.text, inside(folder, WORK "/" MANIFEST).text) == 0)
        return lm_file_sync(folder, err);
    return errno == ENOENT ? LM_OK : LM_FAIL_ERRNO(err, "%s: cannot withdraw it", manifest.text);
}

lm_status lm_output_open(const char *folder, const lm_plan *plan, int threads,
                         const lm_progress *progress, lm_output *output, lm_error *err) {
    *output = (lm_output){folder, plan, lm_alloc_zeroed(plan->shards, sizeof(lm_receipt))};
    if (!output->receipts)
        return LM_FAIL_MEMORY(err);
    bool resumed = lm_path_exists(inside(folder, PLAN).text);
    if (!resumed) {
        LM_TRY(lm_folder_create(inside(folder, WORK).text, err));
        LM_TRY(write_lasting(folder, PLAN, plan->json, err));
    }
    LM_TRY(check_plan(folder, plan, err));
    if (resumed)
        LM_TRY(survey(output, threads, progress, err));
    if (output->complete)
        return LM_OK;
    LM_TRY(lm_folder_create(inside(folder, WORK).text, err));
    LM_TRY(withdraw_manifest(folder, err));
    sweep(folder, lm_file_is_abandoned);
    for (int split = 0; split < LM_SPLITS; split++)
        if (plan->split_shards[split])
            LM_TRY(lm_folder_create(inside(folder, lm_split_name(split)).text, err));
    return LM_OK;
}

lm_status lm_output_create_shard(const lm_output *output, int shard, const lm_fields *fields,
                                 lm_compression compression, lm_shard **file, lm_error *err) {
    lm_slice slice = lm_plan_slice(output->plan, shard);
    LM_AUTO_FREE char *part =
        lm_file_temporary_name(inside(output->folder, WORK).text, lm_path_name(slice.path));
    json_auto_t *attributes = lm_shard_attributes(output->plan, shard);
    if (!part || !attributes)
        return LM_FAIL_MEMORY(err);
    return lm_shard_create(part, fields, compression, slice.samples, attributes, file, err);
}

lm_status lm_output_publish_shard(lm_output *output, int shard, lm_shard *file, lm_error *err) {
    lm_receipt *receipt = &output->receipts[shard];
    LM_TRY(lm_shard_publish(file, shard_path(output, shard).text, &receipt->hash, &receipt->bytes,
                            err));
    /* Not synced: losing a receipt only costs making its shard again. */
    json_auto_t *json = lm_receipt_json(output->plan, shard, *receipt);
    return lm_json_write(receipt_path(output, shard).text, json, err);
}

lm_status lm_output_finish(lm_output *output, lm_error *err) {
    if (!output->complete) {
        json_auto_t *manifest = lm_manifest_json(output->plan, output->receipts);
        LM_TRY(write_lasting(output->folder, MANIFEST, manifest, err));
        output->complete = true;
    }
    sweep(output->folder, is_work_file);
    rmdir(inside(output->folder, WORK).text);
    return LM_OK;
}

void lm_output_free(lm_output *output) {
    free(output->receipts);
    *output = (lm_output){0};
}

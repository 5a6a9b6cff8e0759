#include "store/verify.h"

#include <errno.h>
#include <string.h>

#include "core/cpu.h"
#include "core/loop.h"
#include "splits/fingerprint_file.h"
#include "splits/roll.h"
#include "store/corpus.h"
#include "store/mix_file.h"
#include "store/output_folder.h"
#include "store/rebuild.h"
#include "store/seal.h"
#include "store/verify_shard.h"

/* The check of one folder. */
typedef struct {
    const lm_verify_request *request;
    const char *folder;
    lm_verdict *verdict;
    lm_plan plan;
    lm_receipt *listed; /* by the manifest; NULL unless that is sound */
    bool *sound;
    json_t **problems; /* of each shard, so that their order does not depend on the threads */
    int unsound;
    bool needs_finalize, needs_gen;
} inquiry;

static void inquiry_free(inquiry *all) {
    for (int i = 0; all->problems && i < all->plan.shards; i++)
        json_decref(all->problems[i]);
    free(all->problems);
    free(all->sound);
    free(all->listed);
    lm_plan_free(&all->plan);
}

static lm_problem problem_with(const char *path, lm_status status, lm_error *cause) {
    if (lm_path_exists(path) || errno != ENOENT)
        return (lm_problem){path, status == LM_SYSTEM ? "unreadable" : "damaged", cause->message};
    lm_error_set(cause, "%s: missing", path);
    return (lm_problem){path, "missing", cause->message};
}

static lm_status add(lm_verdict *verdict, lm_problem problem, lm_error *err) {
    return lm_verdict_add(verdict, problem) ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_problem shard_problem(const char *path, lm_status status, const lm_shard_report *report,
                                lm_error *cause) {
    lm_problem problem = problem_with(path, status, cause);
    problem.field = report->field;
    problem.first_sample = report->first_sample;
    problem.last_sample = report->last_sample;
    return problem;
}

static void count_shard(lm_verdict *verdict, const lm_shard_report *report) {
    verdict->shards++;
    verdict->samples += report->samples;
    verdict->chunks += report->chunks;
    verdict->bytes += report->receipt.bytes;
}

/* Without any plan there is nothing to hold the folder to, and that is a failure. */
static lm_status find_plan(inquiry *all, lm_error *err) {
    lm_inner_path path = lm_inside(all->folder, LM_PLAN_FILE);
    json_auto_t *json = NULL;
    lm_error cause;
    lm_status status = lm_seal_read_json(path.text, &json, &cause);
    if (!status)
        return lm_plan_parse(json, &all->plan, err)
                   ? (lm_error_prefix(err, "%s", path.text), LM_BAD_DATA)
                   : LM_OK;
    lm_problem problem = problem_with(path.text, status, &cause);
    all->needs_finalize = true;
    if (lm_rebuild_plan(all->folder, &all->plan, err) == LM_OK)
        return add(all->verdict, problem, err);
    lm_plan_free(&all->plan);
    if (lm_path_exists(path.text))
        lm_error_prefix(err, "%s", cause.message);
    return LM_BAD_DATA;
}

static lm_status compare_manifest(inquiry *all, const char *path, const json_t *manifest,
                                  lm_error *err) {
    if (!(all->listed = lm_alloc(all->plan.shards, sizeof *all->listed)))
        return LM_FAIL_MEMORY(err);
    if (lm_manifest_parse(&all->plan, manifest, all->listed)) {
        json_auto_t *expected = lm_manifest_json(&all->plan, all->listed);
        if (!expected)
            return LM_FAIL_MEMORY(err);
        if (json_equal(expected, manifest))
            return LM_OK;
    }
    free(all->listed);
    all->listed = NULL;
    return LM_FAIL(err, LM_BAD_DATA, "%s: not the manifest of this plan.json; move it away", path);
}

static lm_status check_manifest(inquiry *all, lm_error *err) {
    lm_inner_path path = lm_inside(all->folder, LM_MANIFEST_FILE);
    json_auto_t *manifest = NULL;
    lm_error cause;
    lm_status status = lm_seal_read_json(path.text, &manifest, &cause);
    if (!status && !(status = compare_manifest(all, path.text, manifest, &cause)))
        return LM_OK;
    all->needs_finalize = true;
    lm_problem problem = problem_with(path.text, status, &cause);
    if (strcmp(problem.kind, "missing") == 0)
        lm_error_append(&cause, ", so the corpus is not finished");
    return add(all->verdict, problem, err);
}

static lm_status check_fingerprints(inquiry *all, lm_error *err) {
    const json_t *entries = json_object_get(all->plan.json, "sources");
    int count = (int)json_array_size(entries);
    LM_AUTO_FREE lm_source *sources = lm_alloc_zeroed(count, sizeof *sources);
    if (!sources)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++)
        lm_source_parse(json_array_get(entries, i), &sources[i]);
    lm_error cause;
    lm_status status = lm_fingerprints_read(all->folder, sources, count, &cause);
    if (!status)
        return LM_OK;
    all->needs_gen = true;
    lm_inner_path path = lm_inside(all->folder, LM_FINGERPRINT_FILE);
    return add(all->verdict, problem_with(path.text, status, &cause), err);
}

/* False for lack of memory. */
static bool check_shard(inquiry *all, int shard, lm_shard_report *report) {
    lm_inner_path path = lm_inside(all->folder, "%s", lm_plan_slice(&all->plan, shard).path);
    lm_error cause;
    lm_status status = lm_verify_planned_shard(path.text, &all->plan, shard, report, &cause);
    if (!status && all->listed && !lm_hash_equal(report->receipt.hash, all->listed[shard].hash))
        status = LM_FAIL(&cause, LM_BAD_DATA,
                         "%s: whole, but its hash is not the one in corpus.json, as when it was "
                         "made again on another type of processor",
                         path.text);
    if ((all->sound[shard] = !status))
        return true;
    lm_verdict own = {all->problems[shard] = json_array()};
    return lm_verdict_add(&own, shard_problem(path.text, status, report, &cause));
}

static lm_status check_shards(inquiry *all, lm_error *err) {
    int count = all->plan.shards;
    all->sound = lm_alloc_zeroed(count, sizeof *all->sound);
    all->problems = lm_alloc_zeroed(count, sizeof(json_t *));
    if (!all->sound || !all->problems)
        return LM_FAIL_MEMORY(err);
    lm_loop loop = {count, err, 1, all->request->progress, "shards checked"};
#pragma omp parallel num_threads(lm_cpu_threads(all->request->threads))
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        LM_AUTO(lm_shard_report) report = {0};
        if (!check_shard(all, (int)turn.index, &report))
            turn.status = LM_FAIL_MEMORY(&turn.err);
#pragma omp critical(lm_verify)
        if (all->sound[turn.index])
            count_shard(all->verdict, &report);
    }
    LM_TRY(loop.status);
    for (int shard = 0; shard < count; shard++) {
        all->unsound += !all->sound[shard];
        if (!all->sound[shard] && json_array_extend(all->verdict->problems, all->problems[shard]))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

static bool advise(const inquiry *all) {
    if (all->unsound)
        return lm_verdict_advise(all->verdict,
                                 "run the 'lightmill gen' that made %s again, which makes only the "
                                 "%d shard%s named and keeps the other %d",
                                 all->folder, all->unsound, lm_plural(all->unsound),
                                 all->plan.shards - all->unsound);
    if (all->needs_gen)
        return lm_verdict_advise(
            all->verdict, "run the 'lightmill gen' that made %s again, which keeps every shard",
            all->folder);
    return !all->needs_finalize ||
           lm_verdict_advise(all->verdict,
                             "every shard is sound: run 'lightmill finalize' on %s, which rebuilds "
                             "its plan and manifest from them",
                             all->folder);
}

static lm_status check_corpus(const lm_verify_request *request, const char *folder,
                              lm_verdict *verdict, lm_error *err) {
    LM_AUTO(inquiry) all = {request, folder, verdict};
    LM_TRY(find_plan(&all, err));
    LM_TRY(check_manifest(&all, err));
    LM_TRY(check_fingerprints(&all, err));
    LM_TRY(check_shards(&all, err));
    LM_TRY(lm_verify_strays(folder, &all.plan, all.listed, verdict, err));
    if (!advise(&all))
        return LM_FAIL_MEMORY(err);
    lm_checked checked = {folder, &all.plan, all.sound};
    return request->then ? request->then(request->context, &checked, verdict, err) : LM_OK;
}

static lm_status check_mixture(const lm_verify_request *request, lm_verdict *verdict,
                               lm_error *err) {
    LM_AUTO(lm_mix_file) file = {0};
    lm_error cause;
    lm_status status = lm_mix_file_read(request->path, &file, &cause);
    if (status)
        return add(verdict, problem_with(file.path ? file.path : request->path, status, &cause),
                   err);
    for (int i = 0; i < file.count; i++) {
        const char *folder = file.members[i].folder;
        if (lm_mix_file_check_member(&file, i, &cause))
            LM_TRY(add(verdict, (lm_problem){folder, "member", cause.message}, err));
        status = lm_path_is_folder(folder) ? check_corpus(request, folder, verdict, err) : LM_OK;
        LM_TRY(status == LM_BAD_DATA
                   ? add(verdict, (lm_problem){folder, "member", err->message}, err)
                   : status);
    }
    return LM_OK;
}

static lm_status check_lone_shard(const lm_verify_request *request, lm_verdict *verdict,
                                  lm_error *err) {
    if (request->then)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a single shard cannot be replayed; name its corpus",
                       request->path);
    LM_AUTO(lm_shard_report) report = {0};
    lm_error cause;
    lm_status status = lm_verify_shard(request->path, &report, &cause);
    if (!status) {
        count_shard(verdict, &report);
        return LM_OK;
    }
    LM_TRY(add(verdict, shard_problem(request->path, status, &report, &cause), err));
    return lm_verdict_advise(verdict, "copy or make the shard again") ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_verify(const lm_verify_request *request, lm_verdict *verdict, lm_error *err) {
    *verdict = (lm_verdict){json_array(), json_array(), json_array()};
    if (!verdict->problems || !verdict->strays || !verdict->remedies)
        return LM_FAIL_MEMORY(err);
    lm_corpus_kind kind;
    LM_AUTO_FREE char *folder = NULL;
    LM_TRY(lm_corpus_locate(request->path, &kind, &folder, err));
    return kind == LM_MIXTURE        ? check_mixture(request, verdict, err)
           : kind == LM_SINGLE_SHARD ? check_lone_shard(request, verdict, err)
                                     : check_corpus(request, folder, verdict, err);
}

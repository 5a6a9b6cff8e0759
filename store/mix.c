#include "store/mix.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/cpu.h"
#include "core/text.h"
#include "core/version.h"
#include "formats/file.h"
#include "store/seal.h"
#include "store/summary.h"

static lm_status add_member(lm_corpus *mixture, const char *path, lm_error *err) {
    lm_corpus_kind kind;
    LM_AUTO_FREE char *folder = NULL;
    LM_TRY(lm_corpus_locate(path, &kind, &folder, err));
    if (kind != LM_PLAIN_CORPUS)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: not a corpus, but %s", path,
                       kind == LM_MIXTURE ? "a mixture; name its members instead"
                                          : "a single file; name a corpus's folder");
    LM_TRY(lm_corpus_add(mixture, folder, err));
    /* The splits that the check relies on must be the ones that were made. */
    LM_AUTO_FREE char *manifest = lm_format("%s/corpus.json", folder);
    lm_status status = manifest ? lm_seal_read_json(manifest, NULL, err) : LM_FAIL_MEMORY(err);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; run 'lightmill verify' on it");
    LM_TRY(status);
    const lm_corpus_member *last = &mixture->members[mixture->member_count - 1];
    for (const lm_corpus_member *other = mixture->members; other < last; other++)
        if (json_equal(json_object_get(other->manifest, "plan"),
                       json_object_get(last->manifest, "plan")))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s and %s are the same corpus; name it once, with a greater weight",
                           other->folder, last->folder);
    return LM_OK;
}

static double weight_of(const lm_mix_request *request, const lm_corpus *mixture, int member) {
    return request->weights ? request->weights[member]
                            : (double)mixture->members[member].parts[LM_TRAIN].samples;
}

/* Rounding the running sum leaves each member within one sample of its share. */
static lm_status share_epoch(const lm_mix_request *request, lm_corpus *mixture, lm_error *err) {
    int64_t length = request->samples ? request->samples : lm_corpus_length(mixture, LM_TRAIN);
    double total = 0, sum = 0;
    for (int i = 0; i < mixture->member_count; i++)
        total += weight_of(request, mixture, i);
    if (!(total > 0) && length)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "no corpus has both training samples and a weight above 0; give one a weight");
    for (int64_t i = 0, given = 0; length && i < mixture->member_count; i++) {
        lm_corpus_member *member = &mixture->members[i];
        lm_corpus_part *train = &member->parts[LM_TRAIN];
        double weight = weight_of(request, mixture, (int)i);
        sum += weight;
        train->draws = llround(sum / total * (double)length) - given;
        given += train->draws;
        if (weight > 0 && !train->samples)
            return LM_FAIL(err, LM_BAD_USAGE, "%s has no training samples; give it the weight 0",
                           member->folder);
        if (weight > 0 && !train->draws)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s would give none of an epoch's %" PRId64
                           " samples; raise its weight, or --samples",
                           member->folder, length);
    }
    return LM_OK;
}

static lm_status note_fields(const lm_corpus *mixture, const lm_progress *progress, lm_error *err) {
    json_auto_t *common = NULL, *others = NULL;
    LM_TRY(lm_corpus_fields(mixture, false, &common, &others, err));
    LM_AUTO_FREE char *names = json_dumps(others, 0);
    if (json_array_size(others))
        lm_progress_note(progress,
                         "these fields are not alike in all the corpora, so the mixture does not "
                         "have them: %.1500s",
                         names);
    return LM_OK;
}

/* Both are absolute, with no links in them. */
static char *path_between(const char *from, const char *to) {
    LM_AUTO_FREE char *here = lm_format("%s/", from[1] ? from : "");
    LM_AUTO_FREE char *there = lm_format("%s/", to[1] ? to : "");
    char *path = lm_alloc(3 * strlen(from) + strlen(to) + 2, 1), *end = path;
    if (!here || !there || !path) {
        free(path);
        return NULL;
    }
    size_t shared = 0;
    for (size_t i = 0; here[i] && here[i] == there[i]; i++)
        if (here[i] == '/')
            shared = i + 1;
    for (const char *slash = here + shared; (slash = strchr(slash, '/')); slash++)
        end = stpcpy(end, "../");
    end = stpcpy(end, there + shared);
    stpcpy(end > path ? end - 1 : end, end > path ? "" : ".");
    return path;
}

static lm_status describe_member(const lm_corpus_member *member, const char *base, double weight,
                                 json_t *list, lm_error *err) {
    LM_AUTO_FREE char *absolute = realpath(member->folder, NULL);
    if (!absolute)
        return LM_FAIL_ERRNO(err, "%s: cannot find it", member->folder);
    LM_AUTO_FREE char *path = path_between(base, absolute);
    if (!path)
        return LM_FAIL_MEMORY(err);
    json_t *entry =
        json_pack("{ss ss sf sI}", "path", path, "hash", lm_hash_format(member->hash).text,
                  "weight", weight, "draws", (json_int_t)member->parts[LM_TRAIN].draws);
    if (json_array_append_new(list, entry))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: its path is not UTF-8; rename it", member->folder);
    return LM_OK;
}

static lm_status describe(const lm_mix_request *request, const char *folder, int shared,
                          lm_corpus *mixture, lm_error *err) {
    LM_AUTO_FREE char *base = realpath(folder, NULL);
    if (!base)
        return LM_FAIL_ERRNO(err, "%s: cannot find it", folder);
    mixture->mixture = json_pack("{si sI si s[]}", "format", LM_FORMAT_VERSION, "seed",
                                 (json_int_t)request->seed, "shared_scenes", shared, "members");
    if (!mixture->mixture)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < mixture->member_count; i++)
        LM_TRY(describe_member(&mixture->members[i], base, weight_of(request, mixture, i),
                               json_object_get(mixture->mixture, "members"), err));
    return LM_OK;
}

static lm_status check_place(const char *folder, const char *path, lm_error *err) {
    LM_AUTO_FREE char *plan = lm_format("%s/plan.json", folder);
    const char *name = lm_path_name(path);
    if (!plan)
        return LM_FAIL_MEMORY(err);
    if (lm_path_exists(plan) || strcmp(name, "plan.json") == 0 || strcmp(name, "corpus.json") == 0)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: that place is a corpus's; choose another", path);
    return LM_OK;
}

static lm_status save(const char *path, const json_t *json, lm_error *err) {
    if (!lm_path_exists(path)) {
        LM_TRY(lm_seal_write_json(path, json, err));
        return lm_file_sync(path, err);
    }
    json_auto_t *stored = NULL;
    if (lm_seal_read_json(path, &stored, err) == LM_OK && json_equal(stored, json))
        return LM_OK;
    return LM_FAIL(err, LM_BAD_USAGE,
                   "%s exists, and is not this mixture; remove it, or choose another place", path);
}

lm_status lm_mix(const lm_mix_request *request, lm_corpus *mixture, lm_error *err) {
    bool named = lm_text_ends_with(request->out, ".json") && !lm_path_is_folder(request->out);
    LM_AUTO_FREE char *path = lm_format(named ? "%s" : "%s/" LM_MIX_FILE, request->out);
    LM_AUTO_FREE char *folder = path ? lm_path_folder(path) : NULL;
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_TRY(check_place(folder, path, err));
    for (int i = 0; i < request->corpora.count; i++)
        LM_TRY(add_member(mixture, request->corpora.items[i], err));
    LM_TRY(share_epoch(request, mixture, err));
    int shared;
    LM_TRY(lm_mix_check_splits(mixture, lm_cpu_threads(request->threads), request->progress,
                               &shared, err));
    LM_TRY(note_fields(mixture, request->progress, err));
    LM_TRY(lm_folder_create(folder, err));
    LM_TRY(describe(request, folder, shared, mixture, err));
    return save(path, mixture->mixture, err);
}

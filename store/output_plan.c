/* Whose corpus a folder is: checking it, and putting a plan there. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "formats/json.h"
#include "splits/fingerprint_file.h"
#include "store/output.h"
#include "store/output_folder.h"
#include "store/rebuild.h"

static lm_status check_writable(const char *folder, lm_error *err) {
    LM_AUTO_FREE char *above = lm_path_folder(folder);
    if (!above)
        return LM_FAIL_MEMORY(err);
    if (access(lm_inside(folder, ".").text, W_OK | X_OK) == 0)
        return LM_OK;
    if (errno == ENOENT && strcmp(above, folder) != 0)
        return check_writable(above, err);
    return LM_FAIL_ERRNO(err, "%s: cannot write a corpus there", folder);
}

static lm_status check_empty(const char *folder, lm_error *err) {
    static const char *const harmless[] = {".", "..", LM_WORK, LM_FINGERPRINT_FILE, "lost+found"};
    DIR *list = opendir(folder);
    if (!list)
        return lm_path_is_folder(folder) ? LM_FAIL_ERRNO(err, "%s: cannot list it", folder) : LM_OK;
    lm_status status = LM_OK;
    for (const struct dirent *entry; !status && (entry = readdir(list));) {
        size_t i = 0;
        while (i < LM_COUNT(harmless) && strcmp(entry->d_name, harmless[i]) != 0)
            i++;
        if (i == LM_COUNT(harmless))
            status =
                LM_FAIL(err, LM_BAD_USAGE,
                        "%s: not empty (it holds %s), and not a corpus, as it has no " LM_PLAN_FILE
                        "; choose a new or empty folder",
                        folder, entry->d_name);
    }
    closedir(list);
    return status;
}

lm_status lm_output_refuse(const char *folder, lm_status status, lm_error *err) {
    if (!status)
        return LM_OK;
    lm_error cause = *err;
    return LM_FAIL(err, status,
                   "%s holds another corpus: %s; repeat what made it, or choose another folder",
                   folder, cause.message);
}

/* Says, if it can, why a plan.json that could not be read is none of this corpus's. */
static lm_status explain_plan(const char *folder, const lm_plan *plan, bool rebuilt,
                              lm_error *err) {
    json_auto_t *stored = NULL;
    lm_error ignored;
    if (lm_json_read(lm_inside(folder, LM_PLAN_FILE).text, &stored, &ignored))
        return LM_OK;
    if (!json_object_get(stored, "renderer"))
        return rebuilt ? LM_OK
                       : LM_FAIL(err, LM_BAD_USAGE,
                                 "%s: not a corpus, as its " LM_PLAN_FILE
                                 " is not lightmill's; choose a new "
                                 "or empty folder",
                                 folder);
    lm_plan versions = {json_pack("{sO sO}", "format", json_object_get(plan->json, "format"),
                                  "renderer", json_object_get(plan->json, "renderer"))};
    lm_status status = lm_plan_compare(&versions, stored, err);
    lm_plan_free(&versions);
    return lm_output_refuse(folder, status, err);
}

/* Leaves `stored` zeroed if the folder is new or empty. */
static lm_status find_plan(const char *folder, const lm_plan *plan, lm_plan *stored,
                           lm_error *err) {
    /* In this order, so that a plan which another process writes meanwhile is seen as a plan. */
    lm_status status = check_empty(folder, err);
    if (lm_folder_holds(folder, LM_PLAN_FILE))
        status = lm_plan_read(folder, stored, err);
    if (!status || status == LM_SYSTEM)
        return status;
    lm_error ignored;
    lm_plan_free(stored);
    bool rebuilt = lm_rebuild_plan(folder, stored, &ignored) == LM_OK;
    LM_TRY(explain_plan(folder, plan, rebuilt, err));
    return rebuilt ? LM_OK : status;
}

lm_status lm_output_check(const char *folder, const lm_plan *plan, bool extend, lm_plan *stored,
                          lm_error *err) {
    if (strlen(folder) > LM_LONGEST_FOLDER)
        return LM_FAIL(err, LM_BAD_USAGE, "%.100s...: too long a name for a folder", folder);
    if (lm_path_exists(folder) && !lm_path_is_folder(folder))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: not a folder; choose a new or empty one", folder);
    LM_TRY(find_plan(folder, plan, stored, err));
    if (stored->json)
        LM_TRY(lm_output_refuse(
            folder, (extend ? lm_plan_compare_rounds : lm_plan_compare)(plan, stored->json, err),
            err));
    return lm_folder_holds(folder, LM_MANIFEST_FILE) ? LM_OK : check_writable(folder, err);
}

static lm_status keep_fingerprints(const char *folder, lm_catalogue *catalogue, lm_error *err) {
    if (lm_fingerprints_read(folder, catalogue->sources, catalogue->count, err) == LM_OK)
        return LM_OK;
    LM_AUTO(lm_bytes) bytes = {0};
    lm_inner_path work = lm_inside(folder, LM_WORK);
    LM_AUTO_FREE char *part = lm_file_temporary_name(work.text, LM_FINGERPRINT_FILE);
    if (!part)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_fingerprints_encode(catalogue->sources, catalogue->count, &bytes, err));
    LM_TRY(lm_folder_create(work.text, err));
    LM_TRY(lm_file_create(part, &bytes, 1, err));
    return lm_output_place(part, folder, LM_FINGERPRINT_FILE, true, err);
}

static bool has_plan(const char *folder, const lm_plan *plan) {
    json_auto_t *json = lm_output_read_sealed(lm_inside(folder, LM_PLAN_FILE).text);
    return lm_record_is_of_plan(plan, json);
}

static lm_status write_first(const char *folder, const lm_plan *plan, lm_catalogue *catalogue,
                             lm_error *err) {
    if (lm_folder_holds(folder, LM_PLAN_FILE))
        return LM_OK;
    LM_TRY(lm_folder_create(lm_inside(folder, LM_WORK).text, err));
    LM_TRY(keep_fingerprints(folder, catalogue, err));
    return lm_output_place_json(plan->json, folder, LM_PLAN_FILE, false, err);
}

/* A rename cannot refuse to replace the wrong file, so a round is first claimed under a name of its
 * own. Whoever finds a claim carries it out, and so no crash leaves one that blocks the others. */
static lm_status write_further(const char *folder, const lm_plan *plan, const lm_plan *stored,
                               lm_catalogue *catalogue, lm_error *err) {
    if (!has_plan(folder, stored))
        return LM_OK;
    lm_inner_path name = lm_inside(LM_WORK, "round-%d.json", stored->round_count);
    LM_TRY(lm_folder_create(lm_inside(folder, LM_WORK).text, err));
    LM_TRY(lm_output_place_json(plan->json, folder, name.text, false, err));
    json_auto_t *claim = lm_output_read_sealed(lm_inside(folder, "%s", name.text).text);
    if (!claim || !has_plan(folder, stored))
        return LM_OK;
    if (lm_record_is_of_plan(plan, claim))
        LM_TRY(keep_fingerprints(folder, catalogue, err));
    LM_TRY(lm_output_withdraw_manifest(folder, err));
    return lm_output_place_json(claim, folder, LM_PLAN_FILE, true, err);
}

lm_status lm_output_fix_plan(const char *folder, const lm_plan *plan, const lm_plan *stored,
                             lm_catalogue *catalogue, lm_error *err) {
    bool same = stored->json && lm_hash_equal(plan->hash, stored->hash);
    /* Only a plan that was rebuilt does not say where its inputs lie. */
    if (stored->json && !json_object_get(stored->json, "inputs"))
        LM_TRY(lm_output_replace_plan(folder, (same ? plan : stored)->json, err));
    if (same)
        return keep_fingerprints(folder, catalogue, err);
    lm_status written = stored->json ? write_further(folder, plan, stored, catalogue, err)
                                     : write_first(folder, plan, catalogue, err);
    /* If the plan is there, it does not matter whose writing succeeded. */
    json_auto_t *found = lm_output_read_sealed(lm_inside(folder, LM_PLAN_FILE).text);
    if (lm_record_is_of_plan(plan, found))
        return keep_fingerprints(folder, catalogue, err);
    LM_TRY(written);
    if (stored->json)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: another command extended it first; run this one again to add to that",
                       folder);
    return lm_output_refuse(folder, lm_plan_compare(plan, found, err), err);
}

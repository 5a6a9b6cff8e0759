#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "core/text.h"
#include "splits/fingerprint_file.h"
#include "store/output_folder.h"
#include "store/verify.h"

static bool is_planned(const lm_plan *plan, lm_split split, const char *name) {
    long number = strtol(name + strcspn(name, "0123456789"), NULL, 10);
    int shard = number < LM_MAX_SHARDS ? lm_plan_shard_numbered(plan, split, (int)number) : -1;
    return shard >= 0 && strcmp(lm_path_name(lm_plan_slice(plan, shard).path), name) == 0;
}

static bool belongs_at_top(const char *name, bool finished) {
    static const char *const own[] = {
        LM_PLAN_FILE, LM_MANIFEST_FILE, LM_FINGERPRINT_FILE, "train", "val", "test"};
    for (size_t i = 0; i < LM_COUNT(own); i++)
        if (strcmp(name, own[i]) == 0)
            return true;
    return !finished && strcmp(name, LM_WORK) == 0;
}

static bool add_stray(lm_verdict *verdict, const char *path, bool among_shards) {
    if (!among_shards || *lm_path_name(path) == '.' || !lm_text_ends_with(path, ".h5"))
        return json_array_append_new(verdict->strays, lm_verdict_text(path)) == 0;
    LM_AUTO_FREE char *message = lm_format(
        "%s: a shard that the plan does not have; move it away, or a loader may take it", path);
    return message && lm_verdict_add(verdict, (lm_problem){path, "stray", message});
}

static int is_named(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

lm_status lm_verify_strays(const char *folder, const lm_plan *plan, bool finished,
                           lm_verdict *verdict, lm_error *err) {
    for (lm_split split = 0; split <= LM_SPLITS; split++) {
        bool top = split == LM_SPLITS, added = true;
        lm_inner_path inner =
            lm_inside(folder, top ? "%s" : "%s/", top ? "" : lm_split_name(split));
        struct dirent **entries = NULL;
        int count = scandir(inner.text, &entries, is_named, alphasort);
        if (count < 0 && errno != ENOENT && errno != ENOTDIR)
            return LM_FAIL_ERRNO(err, "%s: cannot list it", inner.text);
        for (int i = 0; i < count; i++) {
            const char *name = entries[i]->d_name;
            if (!(top ? belongs_at_top(name, finished) : is_planned(plan, split, name))) {
                LM_AUTO_FREE char *path = lm_format("%s%s", inner.text, name);
                added &= path && add_stray(verdict, path, !top);
            }
            free(entries[i]);
        }
        free(entries);
        if (!added)
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

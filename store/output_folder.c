#include "store/output_folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/letters.h"
#include "store/seal.h"

lm_inner_path lm_inside(const char *folder, const char *format, ...) {
    lm_inner_path path;
    int used = snprintf(path.text, sizeof path.text, "%.*s/", LM_LONGEST_FOLDER, folder);
    va_list values;
    va_start(values, format);
    vsnprintf(path.text + used, sizeof path.text - used, format, values);
    va_end(values);
    return path;
}

lm_status lm_output_place(const char *part, const char *folder, const char *name, bool replace,
                          lm_error *err) {
    lm_inner_path target = lm_inside(folder, "%s", name);
    lm_status status = lm_file_sync(part, err);
    if (!status && (replace || (link(part, target.text) && errno != EEXIST)) &&
        rename(part, target.text))
        status = LM_FAIL_ERRNO(err, "%s: cannot write it", target.text);
    unlink(part);
    return status ? status : lm_file_sync(folder, err);
}

lm_status lm_output_place_json(const json_t *json, const char *folder, const char *name,
                               bool replace, lm_error *err) {
    LM_AUTO_FREE char *part =
        lm_file_temporary_name(lm_inside(folder, LM_WORK).text, lm_path_name(name));
    if (!part)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_seal_write_json(part, json, err));
    return lm_output_place(part, folder, name, replace, err);
}

lm_status lm_output_replace_plan(const char *folder, const json_t *plan, lm_error *err) {
    LM_TRY(lm_folder_create(lm_inside(folder, LM_WORK).text, err));
    return lm_output_place_json(plan, folder, LM_PLAN_FILE, true, err);
}

json_t *lm_output_read_sealed(const char *path) {
    json_t *json = NULL;
    lm_error ignored;
    return lm_seal_read_json(path, &json, &ignored) == LM_OK ? json : NULL;
}

lm_status lm_output_withdraw_manifest(const char *folder, lm_error *err) {
    lm_inner_path manifest = lm_inside(folder, LM_MANIFEST_FILE);
    if (rename(manifest.text, lm_inside(folder, LM_WITHDRAWN).text) == 0)
        return lm_file_sync(folder, err);
    int cause = errno;
    if (!lm_path_exists(manifest.text))
        return LM_OK;
    errno = cause;
    return LM_FAIL_ERRNO(err, "%s: cannot withdraw it", manifest.text);
}

/* A file that will not go only takes up room, so this cannot fail. */
static void sweep(const char *folder, bool (*unwanted)(const char *name)) {
    DIR *list = opendir(folder);
    if (!list)
        return;
    for (const struct dirent *entry; (entry = readdir(list));)
        if (unwanted(entry->d_name))
            unlinkat(dirfd(list), entry->d_name, 0);
    closedir(list);
}

void lm_output_sweep_abandoned(const char *folder) {
    sweep(lm_inside(folder, LM_WORK).text, lm_file_is_abandoned);
}

static bool is_work_file(const char *name) {
    static const char *const patterns[] = {"[0-9]*.json",  ".*@*.part",      (LM_DAMAGED "*"),
                                           "round-*.json", LM_MANIFEST_FILE, LM_SUBMISSION};
    for (size_t i = 0; i < LM_COUNT(patterns); i++)
        if (lm_wildcard_fits(patterns[i], name))
            return true;
    return false;
}

void lm_output_sweep_all(const char *folder) {
    const lm_inner_path inner[] = {lm_inside(folder, LM_RECEIPTS), lm_inside(folder, LM_WORK)};
    for (size_t i = 0; i < LM_COUNT(inner); i++) {
        sweep(inner[i].text, is_work_file);
        rmdir(inner[i].text);
    }
}

lm_status lm_output_list_numbers(const char *folder, const char *before, const char *after,
                                 void (*found)(void *context, int number), void *context,
                                 lm_error *err) {
    DIR *list = opendir(folder);
    if (!list)
        return errno == ENOENT ? LM_OK : LM_FAIL_ERRNO(err, "%s: cannot list it", folder);
    size_t length = strlen(before);
    for (const struct dirent *entry; (entry = readdir(list));) {
        const char *name = entry->d_name;
        if (strncmp(name, before, length) != 0 || !isdigit((unsigned char)name[length]))
            continue;
        char *end;
        long number = strtol(name + length, &end, 10);
        if (number <= INT_MAX && strcmp(end, after) == 0)
            found(context, (int)number);
    }
    closedir(list);
    return LM_OK;
}

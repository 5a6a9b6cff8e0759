#include "store/mix_file.h"

#include <sys/stat.h>

#include "core/version.h"
#include "formats/file.h"
#include "store/corpus.h"
#include "store/seal.h"

static lm_status malformed(const lm_mix_file *file, lm_error *err) {
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s: not a mixture that this lightmill reads; run 'lightmill mix' again",
                   file->path);
}

static lm_status add_member(lm_mix_file *file, const char *base, json_t *entry, lm_error *err) {
    const char *path, *hash;
    json_int_t draws;
    if (file->count == LM_MAX_TEXTS ||
        json_unpack(entry, "{ss ss sI}", "path", &path, "hash", &hash, "draws", &draws) ||
        draws < 0 || draws > (json_int_t)LM_MAX_DRAWS ||
        !lm_hash_parse(hash, &file->members[file->count].hash))
        return malformed(file, err);
    file->members[file->count].draws = draws;
    if (!(file->members[file->count++].folder = lm_format("%s/%s", base, path)))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

lm_status lm_mix_file_read(const char *path, lm_mix_file *file, lm_error *err) {
    file->path = lm_format(lm_path_is_folder(path) ? "%s/" LM_MIX_FILE : "%s", path);
    /* Members lie where they do from the file itself, not from a link to it. */
    struct stat facts;
    bool linked = file->path && lstat(file->path, &facts) == 0 && S_ISLNK(facts.st_mode);
    LM_AUTO_FREE char *target = linked ? realpath(file->path, NULL) : NULL;
    LM_AUTO_FREE char *base = file->path ? lm_path_folder(target ? target : file->path) : NULL;
    if (!base)
        return LM_FAIL_MEMORY(err);
    lm_status status = lm_seal_read_json(file->path, &file->json, err);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; if it is a mixture, remove it and run 'lightmill mix' again");
    LM_TRY(status);
    const json_t *members = json_object_get(file->json, "members");
    if (json_integer_value(json_object_get(file->json, "format")) != LM_FORMAT_VERSION ||
        !json_array_size(members))
        return malformed(file, err);
    for (size_t i = 0; i < json_array_size(members); i++)
        LM_TRY(add_member(file, base, json_array_get(members, i), err));
    return LM_OK;
}

lm_status lm_mix_file_check_member(const lm_mix_file *file, int member, lm_error *err) {
    const char *folder = file->members[member].folder;
    LM_AUTO_FREE char *path = lm_format("%s/corpus.json", folder);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its member %s is missing or not finished; move a mixture together "
                       "with its members, or run 'lightmill mix' again",
                       file->path, folder);
    lm_hash hash;
    LM_TRY(lm_file_hash(path, &hash, err));
    if (!lm_hash_equal(hash, file->members[member].hash))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its member %s has changed since it was mixed; restore that corpus, or "
                       "make a new mixture",
                       file->path, folder);
    return LM_OK;
}

void lm_mix_file_free(lm_mix_file *file) {
    for (int i = 0; i < file->count; i++)
        free(file->members[i].folder);
    json_decref(file->json);
    free(file->path);
    *file = (lm_mix_file){0};
}

/* From one input to its light-stage subject's hash and pack. A pack is opened where it lies; a
 * capture's folder and a built-in bust are packed into the cache:
 *
 *     the stamps of a folder's files -> hash -> pack
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/letters.h"
#include "core/text.h"
#include "core/version.h"
#include "gen/subjects.h"
#include "relight/folder_camera.h"
#include "relight/pack_file.h"
#include "relight/stage/builtin.h"
#include "splits/stamp.h"

/* Starts the `file` of a built-in subject, to tell it from a file of that name. */
#define NO_FILE "//"

lm_status lm_builtin_add(const char *name, lm_inputs *found, lm_error *err) {
    LM_AUTO_FREE char *file = lm_format(NO_FILE LM_BUILTIN "/%s", name);
    return file ? lm_inputs_add(found, file, strlen(NO_FILE), err) : LM_FAIL_MEMORY(err);
}

const char *lm_builtin_name(const char *file) {
    static const char start[] = NO_FILE LM_BUILTIN "/";
    return strncmp(file, start, strlen(start)) ? NULL : lm_path_name(file);
}

static lm_status add_builtin(lm_inputs *found, lm_error *err) {
    for (int i = 0; i < LM_BUILTIN_SUBJECTS; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        LM_TRY(lm_builtin_add(name, found, err));
    }
    return LM_OK;
}

/* Negative for any other file. */
static int builtin_index(const char *file) {
    const char *name = lm_builtin_name(file);
    return name ? (int)strtol(name, NULL, 10) : -1;
}

static bool looks_like_subject(const char *path, bool is_folder) {
    return is_folder ? lm_is_capture_folder(path) : lm_text_ends_with(path, LM_PACK_EXTENSION);
}

static bool is_capture(const char *path) {
    LM_AUTO(lm_capture_folder) folder = {0};
    lm_error ignored;
    return looks_like_subject(path, false) ||
           !lm_capture_folder_open(path, NULL, &folder, &ignored);
}

/* A capture is named by its folder, however the way to that was written. */
static lm_status add_capture(const char *place, lm_inputs *found, lm_error *err) {
    LM_AUTO_FREE char *real = realpath(place, NULL);
    if (!real)
        return LM_FAIL_ERRNO(err, "%s: cannot open it", place);
    return lm_inputs_add(found, real, lm_path_name(real) - real, err);
}

static lm_status add_place(const char *place, lm_inputs *found, lm_error *err) {
    if (lm_case_order(place, LM_BUILTIN) == 0)
        return add_builtin(found, err);
    if (!lm_path_exists(place))
        return LM_FAIL_ERRNO(err, "%s: cannot open it", place);
    if (!lm_path_is_folder(place))
        return lm_inputs_add(found, place, lm_path_name(place) - place, err);
    if (lm_is_capture_folder(place))
        return add_capture(place, found, err);
    size_t before = found->count;
    LM_TRY(lm_inputs_walk(place, looks_like_subject, found, err));
    if (found->count == before)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no subjects in it; name a capture's folder with its light table, "
                       "a " LM_PACK_EXTENSION " file, a folder of either, or " LM_BUILTIN,
                       place);
    return LM_OK;
}

static lm_hash with_text(lm_hash hash, const char *text) {
    return lm_hash_join(hash, lm_hash_bytes(text, strlen(text)));
}

static lm_hash key(const char *kind, lm_hash hash) {
    return lm_hash_join(with_text((lm_hash){LM_RENDERER_VERSION}, kind), hash);
}

static bool is_file(const char *path, bool is_folder) {
    (void)path;
    return !is_folder;
}

/* A camera's table may lie outside the folder. */
static lm_status list_files(const char *path, const lm_capture_folder *folder, lm_inputs *files,
                            lm_error *err) {
    for (int i = 0; i < folder->view_count; i++)
        LM_TRY(lm_inputs_add(files, folder->files->cameras[i].tables.table, 0, err));
    return lm_inputs_walk(path, is_file, files, err);
}

/* Of all that a folder's hash depends on. False if a change could leave it as it is. */
static bool stamp_files(const lm_inputs *files, const lm_folder_options *options, lm_hash *stamp) {
    *stamp = with_text((lm_hash){options->transfer, options->no_align},
                       options->axes ? options->axes : "");
    for (const lm_input *file = files->items; file < files->items + files->count; file++) {
        struct stat facts;
        if (stat(file->file, &facts) != 0 || !lm_stamp_is_settled(&facts))
            return false;
        *stamp = lm_hash_join(with_text(*stamp, file->path), lm_stamp(&facts));
    }
    return true;
}

static lm_status hash_folder(const char *path, const lm_folder_options *options, lm_cache *cache,
                             lm_hash *hash, lm_error *err) {
    LM_AUTO(lm_capture_folder) folder = {0};
    LM_AUTO(lm_inputs) files = {0};
    LM_TRY(lm_capture_folder_open(path, options, &folder, err));
    LM_TRY(list_files(path, &folder, &files, err));
    lm_hash before, after;
    bool settled = stamp_files(&files, options, &before);
    lm_cache_entry entry = {key("capture", before), {{(uint8_t *)hash, sizeof *hash}}};
    if (settled && lm_cache_get(cache, &entry))
        return LM_OK;
    LM_TRY(lm_capture_folder_hash(&folder, hash, err));
    if (settled && stamp_files(&files, options, &after) && lm_hash_equal(before, after))
        lm_cache_put(cache, &entry);
    return LM_OK;
}

typedef struct {
    const char *file;
    const lm_folder_options *options;
    lm_cache *cache;
    lm_subject *subject;
} packing;

static lm_status write_pack(void *context, const char *path, lm_error *err) {
    const packing *job = context;
    const lm_folder_options *options = job->options;
    int index = builtin_index(job->file);
    if (index >= 0)
        return lm_builtin_pack(index, path, options->threads, options->progress, err);
    LM_AUTO(lm_capture_folder) folder = {0};
    LM_TRY(lm_capture_folder_open(job->file, options, &folder, err));
    LM_TRY(lm_pack_write(path, job->subject->hash, folder.view_count, lm_capture_folder_view,
                         &folder, options->threads, options->progress, err));
    /* Else the cache would keep, under this hash, a pack of other images. */
    lm_hash now;
    LM_TRY(hash_folder(job->file, options, job->cache, &now, err));
    if (!lm_hash_equal(now, job->subject->hash))
        return LM_FAIL(err, LM_BAD_DATA, "%s: it changed while it was read; start again",
                       job->file);
    return LM_OK;
}

static lm_status map_pack(void *context, const char *path, lm_error *err) {
    LM_AUTO(lm_pack) pack = {0};
    LM_TRY(lm_pack_open(path, &pack, err));
    LM_TRY(lm_pack_verify(&pack, err));
    /* Only verifying needs it, and there may be more subjects than a process may have files. */
    close(pack.file->descriptor);
    pack.file->descriptor = -1;
    ((packing *)context)->subject->pack = pack;
    pack = (lm_pack){0};
    return LM_OK;
}

/* Kernel sets round differently, and a hit must give the bytes that a miss would. */
static lm_cache_file cached_pack(packing *job) {
    lm_hash name = with_text(key("pack", job->subject->hash), lm_cpu_kernels_name());
    return (lm_cache_file){name, write_pack, map_pack, job};
}

static lm_status identify(const char *file, const lm_folder_options *options, lm_cache *cache,
                          lm_subject *subject, lm_error *err) {
    packing job = {file, options, cache, subject};
    int index = builtin_index(file);
    if (index >= 0) {
        subject->hash = with_text((lm_hash){LM_BUILTIN_VERSION, index}, LM_BUILTIN);
    } else {
        struct stat facts;
        LM_TRY(lm_input_check(file, &facts, err));
        if (!S_ISDIR(facts.st_mode)) {
            LM_TRY(map_pack(&job, file, err));
            subject->hash = subject->pack.origin;
            return LM_OK;
        }
        LM_TRY(hash_folder(file, options, cache, &subject->hash, err));
    }
    lm_cache_file cached = cached_pack(&job);
    lm_cache_map(cache, &cached);
    return LM_OK;
}

static lm_status pack_subject(const char *file, const lm_folder_options *options, lm_cache *cache,
                              lm_subject *subject, lm_error *err) {
    lm_cache_file cached = cached_pack(&(packing){file, options, cache, subject});
    /* Another process may have packed it in the meantime. */
    return lm_cache_map(cache, &cached) ? LM_OK : lm_cache_make(cache, &cached, err);
}

const lm_subject_kind lm_capture_subjects = {"light-stage captures or packs", add_place, is_capture,
                                             identify, pack_subject};

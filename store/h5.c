#include "store/h5.h"

#include <pthread.h>
#include <string.h>

#include "formats/json.h"
#include "store/zstd_filter.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int lm_h5_lock(void) {
    static bool started;
    pthread_mutex_lock(&lock);
    /* HDF5's clean-up at exit crashes on a file whose closing failed. */
    if (!started)
        H5dont_atexit();
    /* Each thread has its own setting. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    /* Else HDF5 would look for a plugin, and write that one's name into the file. */
    if (!started)
        started = H5Zregister(&lm_zstd_filter) >= 0;
    return 0;
}

void lm_h5_unlock(const int *locked __attribute__((unused))) {
    pthread_mutex_unlock(&lock);
}

static void hold_for_fork(void) {
    pthread_mutex_lock(&lock);
}

static void release_after_fork(void) {
    pthread_mutex_unlock(&lock);
}

/* Else a child could inherit the lock held, and HDF5 in the middle of a call. */
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(hold_for_fork, release_after_fork, release_after_fork);
}

void lm_h5_free(lm_h5 *handle) {
    if (*handle > 0)
        H5Idec_ref(*handle);
    *handle = H5I_INVALID_HID;
}

typedef struct {
    lm_error *err;
    int system_code;
} failure;

/* errno itself does not survive HDF5's error handling, but the innermost message quotes it. */
static herr_t describe_innermost(unsigned depth, const H5E_error2_t *entry, void *context) {
    static const char label[] = "errno = ";
    failure *found = context;
    if (depth > 0)
        return 0;
    const char *code = strstr(entry->desc, label);
    char buffer[128];
    found->system_code = code ? (int)strtol(code + strlen(label), NULL, 10) : 0;
    lm_error_set(found->err, "%s",
                 code ? strerror_r(found->system_code, buffer, sizeof buffer) : entry->desc);
    return 0;
}

lm_status lm_h5_fail(lm_error *err) {
    failure found = {err, 0};
    lm_error_set(err, "HDF5 failed");
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, describe_innermost, &found);
    return found.system_code ? LM_SYSTEM : LM_BAD_DATA;
}

lm_status lm_h5_access(lm_h5 *access, lm_error *err) {
    LM_H5_TRY(*access = H5Pcreate(H5P_FILE_ACCESS), err);
    LM_H5_TRY(H5Pset_fapl_sec2(*access), err);
    LM_H5_TRY(H5Pset_libver_bounds(*access, H5F_LIBVER_V110, H5F_LIBVER_V110), err);
    /* Locks fail on many cluster file systems, and a published shard never changes. */
    LM_H5_TRY(H5Pset_file_locking(*access, false, true), err);
    return LM_OK;
}

static herr_t refuse_link(const char *file, const char *group, const char *other, const char *name,
                          unsigned *flags, hid_t access, void *outside) {
    (void)file, (void)group, (void)other, (void)name, (void)flags, (void)access;
    *(bool *)outside = true;
    return -1;
}

lm_status lm_h5_open_dataset(hid_t file, const char *name, lm_h5 *dataset, lm_error *err) {
    LM_AUTO(lm_h5) access = 0, creation = 0;
    bool outside = false;
    LM_H5_TRY(access = H5Pcreate(H5P_DATASET_ACCESS), err);
    LM_H5_TRY(H5Pset_elink_cb(access, refuse_link, &outside), err);
    *dataset = H5Dopen2(file, name, access);
    if (!outside) {
        LM_H5_TRY(*dataset, err);
        LM_H5_TRY(creation = H5Dget_create_plist(*dataset), err);
        outside = H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0;
    }
    return outside ? LM_FAIL(err, LM_BAD_DATA, "it leads to another file, which is not allowed")
                   : LM_OK;
}

hid_t lm_h5_type(lm_type type) {
    const hid_t types[] = {
        [LM_UINT8] = H5T_STD_U8LE,  [LM_UINT16] = H5T_STD_U16LE,   [LM_INT32] = H5T_STD_I32LE,
        [LM_INT64] = H5T_STD_I64LE, [LM_FLOAT32] = H5T_IEEE_F32LE,
    };
    return types[type];
}

static lm_status write_attribute(hid_t owner, const char *name, hid_t type, const void *value,
                                 lm_error *err) {
    LM_AUTO(lm_h5) space = 0, attribute = 0;
    LM_H5_TRY(space = H5Screate(H5S_SCALAR), err);
    LM_H5_TRY(attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT), err);
    LM_H5_TRY(H5Awrite(attribute, type, value), err);
    return LM_OK;
}

static lm_status text_type(size_t size, lm_h5 *type, lm_error *err) {
    LM_H5_TRY(*type = H5Tcopy(H5T_C_S1), err);
    LM_H5_TRY(H5Tset_size(*type, size), err);
    LM_H5_TRY(H5Tset_cset(*type, H5T_CSET_UTF8), err);
    return LM_OK;
}

/* Of variable length, which h5py gives as str rather than bytes. */
lm_status lm_h5_write_text(hid_t owner, const char *name, const char *text, lm_error *err) {
    LM_AUTO(lm_h5) type = 0;
    LM_TRY(text_type(H5T_VARIABLE, &type, err));
    return write_attribute(owner, name, type, &text, err);
}

lm_status lm_h5_write_integer(hid_t owner, const char *name, int64_t value, lm_error *err) {
    return write_attribute(owner, name, lm_h5_type(LM_INT64), &value, err);
}

lm_status lm_h5_write_contents(hid_t file, const json_t *contents, lm_error *err) {
    LM_AUTO_FREE char *text = json_dumps(contents, LM_JSON_STYLE | JSON_COMPACT);
    if (!text)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_h5) type = 0;
    LM_TRY(text_type(strlen(text) + 1, &type, err));
    return write_attribute(file, "contents", type, text, err);
}

lm_status lm_h5_read_contents(hid_t file, json_t **contents, lm_error *err) {
    LM_AUTO(lm_h5) attribute = 0, type = 0;
    LM_H5_TRY(attribute = H5Aopen(file, "contents", H5P_DEFAULT), err);
    LM_H5_TRY(type = H5Aget_type(attribute), err);
    if (H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0) {
        LM_AUTO_FREE char *text = lm_alloc_zeroed(H5Aget_storage_size(attribute) + 1, 1);
        if (!text)
            return LM_FAIL_MEMORY(err);
        LM_H5_TRY(H5Aread(attribute, type, text), err);
        if ((*contents = json_loads(text, 0, NULL)))
            return LM_OK;
    }
    return LM_FAIL(err, LM_BAD_DATA, "its attribute 'contents' is not JSON of fixed length");
}

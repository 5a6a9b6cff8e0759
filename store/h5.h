/* The way into the HDF5 library, which many builds do not make safe for threads: every call to it,
 * and to the functions here, is made in a scope that starts with LM_H5_LOCK. */
#ifndef LM_STORE_H5_H
#define LM_STORE_H5_H

/* HDF5 2 gives this name to a function with other arguments. */
#define H5Dread_chunk_vers 1
#include <hdf5.h>
#include <jansson.h>

#include "store/fields.h"

/* Holds the process's one lock until the end of the scope. It is not recursive. */
#define LM_H5_LOCK __attribute__((cleanup(lm_h5_unlock), unused)) int lm_h5_locked = lm_h5_lock()
int lm_h5_lock(void);
void lm_h5_unlock(const int *locked);

/* Any HDF5 handle, for LM_AUTO. One that is not positive is empty. */
typedef hid_t lm_h5;
void lm_h5_free(lm_h5 *handle);

/* Describes why the last HDF5 call failed; the caller prefixes the file. The result is LM_SYSTEM if
 * the system refused, and else LM_BAD_DATA. */
lm_status lm_h5_fail(lm_error *err) LM_CHECKED;
#define LM_H5_TRY(call, err)                                                                       \
    do {                                                                                           \
        if ((call) < 0)                                                                            \
            return lm_h5_fail(err);                                                                \
    } while (0)

/* A new file access list: plain POSIX I/O, the 1.10 format and no file locks. */
lm_status lm_h5_access(lm_h5 *access, lm_error *err) LM_CHECKED;
/* Refuses a dataset that is a link into another file, or that keeps its values in one. */
lm_status lm_h5_open_dataset(hid_t file, const char *name, lm_h5 *dataset,
                             lm_error *err) LM_CHECKED;
/* Not to be freed. */
hid_t lm_h5_type(lm_type type);

/* Attributes of a file or dataset. Text is UTF-8. */
lm_status lm_h5_write_text(hid_t owner, const char *name, const char *text,
                           lm_error *err) LM_CHECKED;
lm_status lm_h5_write_integer(hid_t owner, const char *name, int64_t value,
                              lm_error *err) LM_CHECKED;

/* HDF5 keeps text attributes in a heap that has no checksum, and one flipped bit there can crash
 * it. So a shard repeats all that they say in one JSON attribute of fixed length, which lies in the
 * checksummed header, and lightmill reads only that. */
lm_status lm_h5_write_contents(hid_t file, const json_t *contents, lm_error *err) LM_CHECKED;
lm_status lm_h5_read_contents(hid_t file, json_t **contents, lm_error *err) LM_CHECKED;

#endif

/* Files as bytes: whole reads, hashes, and writes that appear complete or not at all. */
#ifndef LM_FORMATS_FILE_H
#define LM_FORMATS_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/hash.h"
#include "core/memory.h"

/* Owns `data`, which is followed by LM_SLACK zero bytes. */
typedef struct {
    uint8_t *data;
    size_t size;
} lm_bytes;

void lm_bytes_free(lm_bytes *bytes);

/* Opens a regular file to read. Anything else, such as a named pipe, is refused without waiting. */
lm_status lm_file_open(const char *path, int *descriptor, int64_t *size, lm_error *err) LM_CHECKED;
/* Refuses the same, for a library that opens the file itself. */
lm_status lm_file_check(const char *path, lm_error *err) LM_CHECKED;
/* Reads exactly `size` bytes. */
lm_status lm_file_read_at(int descriptor, const char *path, void *out, size_t size, int64_t offset,
                          lm_error *err) LM_CHECKED;
/* Refuses a file of more than `limit` bytes. */
lm_status lm_file_read(const char *path, size_t limit, lm_bytes *bytes, lm_error *err) LM_CHECKED;
lm_status lm_file_hash(const char *path, lm_hash *hash, lm_error *err) LM_CHECKED;
/* Hashes at most the first `most` bytes. `sealed` is the hash of those and then `hash`'s digits. */
lm_status lm_file_hash_start(const char *path, int64_t most, lm_hash *hash, lm_hash *sealed,
                             lm_error *err) LM_CHECKED;

/* A hidden name in `folder` that no other thread, process or host uses, to free(); or NULL. */
char *lm_file_temporary_name(const char *folder, const char *name);
/* Such a name beside `path`, for a file that is to replace it. Only a regular file is replaced. */
lm_status lm_file_name_part(const char *path, char **part, lm_error *err) LM_CHECKED;
/* Whether `name` is such a name, left by a process of this host that has ended. */
bool lm_file_is_abandoned(const char *name);

/* Writes the parts one after another to a new file, which is removed on failure. */
lm_status lm_file_create(const char *path, const lm_bytes *parts, int count,
                         lm_error *err) LM_CHECKED;
/* Waits until a file, or a folder's list of names, is on the disk. */
lm_status lm_file_sync(const char *path, lm_error *err) LM_CHECKED;
/* Writes under a temporary name beside `path`, then renames. */
lm_status lm_file_write_parts(const char *path, const lm_bytes *parts, int count,
                              lm_error *err) LM_CHECKED;
lm_status lm_file_write(const char *path, const void *data, size_t size, lm_error *err) LM_CHECKED;

/* Makes a folder and those above it. */
lm_status lm_folder_create(const char *path, lm_error *err) LM_CHECKED;
bool lm_folder_holds(const char *folder, const char *name);
/* Removes a temporary folder and all in it, as far as it can. It follows no link. */
void lm_folder_remove(const char *path);
/* Where the folder is or would be; negative if the system does not say. */
double lm_folder_free_bytes(const char *folder);
bool lm_path_exists(const char *path);
bool lm_path_is_folder(const char *path);
/* Refuses, as bad usage, an output that is one of the other files, any of which may be NULL. */
lm_status lm_path_check_output(const char *path, const char *const *others, int count,
                               lm_error *err) LM_CHECKED;
/* Whether a manifest's path, by its text, names something below the manifest's folder. */
bool lm_path_stays_inside(const char *path);
/* What follows the last slash. */
const char *lm_path_name(const char *path);
/* What precedes it, or ".", to free(); or NULL. */
char *lm_path_folder(const char *path);

#endif

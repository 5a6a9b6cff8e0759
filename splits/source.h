/* One source file and the cache. Three entries stand between a file and its pixels:
 *
 *     device, inode, size, times -> hash -> record -> panorama at a working width
 *
 * The first two are tiny, and kept even for a panorama that does not fit. */
#ifndef LM_SPLITS_SOURCE_H
#define LM_SPLITS_SOURCE_H

#include <sys/stat.h>

#include "splits/catalogue.h"

/* Both set the source's hash, size, repairs and fingerprint; `facts` is its file's state from
 * before the call. Recalling does not open the file, and is false if the cache does not know it. */
bool lm_source_recall(const lm_catalogue *catalogue, const struct stat *facts, lm_source *source);
/* Reads the file, and decodes it unless the cache knows its bytes. Errors start with `file`. */
lm_status lm_source_examine(const lm_catalogue *catalogue, const struct stat *facts,
                            lm_source *source, lm_error *err) LM_CHECKED;

/* Spares the reading if the cache knows the file. */
lm_status lm_source_hash(const lm_catalogue *catalogue, const char *file, lm_hash *hash,
                         lm_error *err) LM_CHECKED;
/* If one of the source's files has another hash by now, sets `*file` to its name, to free(). */
lm_status lm_source_changed(const lm_catalogue *catalogue, const lm_source *source, char **file,
                            lm_error *err) LM_CHECKED;

/* A copy that is valid UTF-8, to free(); or NULL. Other text has its high bytes written as \xNN. */
char *lm_source_text(const char *text);
/* The same of an error about `file` or what lies in it, without the folders above it. */
char *lm_source_reason(const char *file, const lm_error *err);

#endif

/* What mix.json says: where a mixture's members lie, their hashes, and how much each gives. */
#ifndef LM_STORE_MIX_FILE_H
#define LM_STORE_MIX_FILE_H

#include <jansson.h>

#include "core/hash.h"
#include "core/options.h"

#define LM_MAX_DRAWS 1e15

/* Owns what it points to. Start it zeroed, and free it even if reading fails. */
typedef struct {
    char *path;
    json_t *json;
    int count;
    struct {
        char *folder; /* where it is opened */
        lm_hash hash; /* of its corpus.json */
        int64_t draws;
    } members[LM_MAX_TEXTS];
} lm_mix_file;

/* `path` is the file or its folder. */
lm_status lm_mix_file_read(const char *path, lm_mix_file *file, lm_error *err) LM_CHECKED;
/* Refuses a member that is not there, or whose manifest is not the one that was mixed. */
lm_status lm_mix_file_check_member(const lm_mix_file *file, int member, lm_error *err) LM_CHECKED;
void lm_mix_file_free(lm_mix_file *file);

#endif

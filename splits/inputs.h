/* Finds the picture files that folders, files and lists stand for. */
#ifndef LM_SPLITS_INPUTS_H
#define LM_SPLITS_INPUTS_H

#include <stddef.h>

#include "core/error.h"

typedef struct {
    char *file;       /* where it is opened; it may be absent or unreadable */
    const char *path; /* the end of `file`: relative to its input */
} lm_input;

/* Owns each `file`. Zeroed is empty. */
typedef struct {
    lm_input *items;
    size_t count, capacity;
} lm_inputs;

/* Adds the pictures of `place`. To find none is an error. */
lm_status lm_inputs_find(const char *place, lm_inputs *inputs, lm_error *err) LM_CHECKED;
void lm_inputs_free(lm_inputs *inputs);

#endif

/* Finds the inputs that folders, files and lists stand for. */
#ifndef LM_SPLITS_INPUTS_H
#define LM_SPLITS_INPUTS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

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

/* Adds one, whose `path` starts `relative` bytes into `file`. */
lm_status lm_inputs_add(lm_inputs *inputs, const char *file, int relative,
                        lm_error *err) LM_CHECKED;
/* Whether a file or folder is an input. A folder that is one is not looked into. */
typedef bool lm_input_test(const char *path, bool is_folder);
/* Adds the inputs below `folder`, in an order that depends only on their names. */
lm_status lm_inputs_walk(const char *folder, lm_input_test *is_input, lm_inputs *inputs,
                         lm_error *err) LM_CHECKED;

/* The same of what lies directly in it. */
lm_status lm_inputs_list(const char *folder, lm_input_test *is_input, lm_inputs *inputs,
                         lm_error *err) LM_CHECKED;

/* An absent or locked input is LM_BAD_DATA. A failing disk is not: to skip it would make the corpus
 * depend on luck. */
lm_status lm_input_check(const char *file, struct stat *facts, lm_error *err) LM_CHECKED;

#endif

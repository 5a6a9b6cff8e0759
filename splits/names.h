/* Finds the inputs that a name in a user's table or list stands for. The name may lack the input's
 * folders or have more, and differ in letter case, slashes, extension and a suffix such as "_4k".
 */
#ifndef LM_SPLITS_NAMES_H
#define LM_SPLITS_NAMES_H

#include "splits/inputs.h"

/* Borrows the inputs. Start it zeroed. */
typedef struct {
    const lm_inputs *inputs;
    char **texts;
    struct lm_name_entry *entries;
    size_t entry_count, entry_capacity;
    int *found, found_count; /* the inputs of the last search; one may be there twice */
    int scans;
} lm_names;

lm_status lm_names_index(const lm_inputs *inputs, lm_names *names, lm_error *err) LM_CHECKED;
void lm_names_free(lm_names *names);

/* Sets `found` to the inputs that fit best. In a name that fits none as it stands, `*` and `?` are
 * wildcards, and a final slash stands for all in that folder. */
lm_status lm_names_find(lm_names *names, const char *name, lm_error *err) LM_CHECKED;
/* A quick guess: 2 if `name` is an input's, 1 if it has a wildcard, else 0. */
int lm_names_know(const lm_names *names, const char *name);

/* The length of a path without its extension and a suffix such as "_4k". */
size_t lm_names_stem(const char *path);

#endif

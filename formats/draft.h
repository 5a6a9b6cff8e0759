/* A text file that is printed in memory, and then appears complete or not at all. */
#ifndef LM_FORMATS_DRAFT_H
#define LM_FORMATS_DRAFT_H

#include <stdio.h>

#include "core/memory.h"

/* Start it zeroed, and do not move it once it is open. */
typedef struct {
    FILE *out;
    char *text;
    size_t size;
} lm_draft;

lm_status lm_draft_open(lm_draft *draft, lm_error *err) LM_CHECKED;
/* Reports any print to `out` that failed. */
lm_status lm_draft_save(lm_draft *draft, const char *path, lm_error *err) LM_CHECKED;
void lm_draft_free(lm_draft *draft);

#endif

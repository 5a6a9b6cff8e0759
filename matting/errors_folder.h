/* The errors of every matte in a folder. */
#ifndef LM_MATTING_ERRORS_FOLDER_H
#define LM_MATTING_ERRORS_FOLDER_H

#include <jansson.h>

#include "core/progress.h"
#include "matting/errors.h"

typedef struct {
    const char *predicted, *truth, *trimaps; /* folders, lists or files; the last may be NULL */
    bool partial;                            /* leave out what only one side has */
    int threads;
    const lm_progress *progress;
} lm_matte_scoring;

/* The report is as docs/trimaps.md describes it. */
lm_status lm_mattes_score(const lm_matte_scoring *scoring, json_t **report,
                          lm_error *err) LM_CHECKED;

#endif

/* From the public description of a job to the library's own. */
#ifndef LM_API_CORPORA_H
#define LM_API_CORPORA_H

#include "api/call.h"
#include "gen/generate.h"

/* The request borrows the job's texts, and `progress`. */
lm_status lm_api_take_job(const lightmill_job *job, lm_progress *progress,
                          lm_generate_request *request, lm_error *err) LM_CHECKED;
/* NULL is train. */
lm_status lm_api_split(const char *name, lm_split *split, lm_error *err) LM_CHECKED;

#endif

/* From a request for a corpus to its plan, with all that is needed to render it. Nothing is written
 * but the cache. */
#ifndef LM_GEN_JOB_H
#define LM_GEN_JOB_H

#include "gen/generate.h"
#include "gen/places.h"
#include "gen/workshop.h"

/* Borrows the request, and stays where it was opened. Start it zeroed, and free it even if a call
 * fails. */
typedef struct {
    const lm_generate_request *request;
    lm_workshop workshop;
    lm_places places;
    lm_plan plan;
    lm_plan stored; /* the folder's own; zeroed if it has none */
    lm_plan guide;  /* may be read in before planning: another corpus's, whose splits are kept */
} lm_job;

/* Reads the config, lists the inputs and checks the folder: all that can be refused without the
 * catalogue, which may take hours. The plan is only started. */
lm_status lm_job_open(const lm_generate_request *request, lm_job *job, lm_error *err) LM_CHECKED;
/* Catalogues the sources, opens the subjects and completes the plan: the stored one, or one that
 * extends it if that is asked for. */
lm_status lm_job_plan(lm_job *job, lm_error *err) LM_CHECKED;
/* For a task, in place of that: takes the stored plan if it serves, and leaves the workshop without
 * sources and subjects. */
lm_status lm_job_adopt(lm_job *job, bool *adopted, lm_error *err) LM_CHECKED;
/* What `request` asks of a new corpus of the open job's recipe, from so many sources of weight 1.
 */
int64_t lm_samples_wanted(const lm_job *job, const lm_generate_request *request, int64_t sources);
void lm_job_free(lm_job *job);

#endif

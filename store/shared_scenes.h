/* The scenes that corpora and folders of panoramas have in common. */
#ifndef LM_STORE_SHARED_SCENES_H
#define LM_STORE_SHARED_SCENES_H

#include "splits/catalogue.h"

/* Each of the request's inputs is one side: a corpus, finished or not, a mixture, or else panoramas
 * to catalogue. Sets a new report, as lm_overlap_report gives it. */
lm_status lm_shared_scenes(const lm_catalogue_request *request, json_t **report,
                           lm_error *err) LM_CHECKED;

#endif

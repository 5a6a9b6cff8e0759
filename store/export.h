/* Choosing samples of a corpus, and writing each as pictures and JSON. */
#ifndef LM_STORE_EXPORT_H
#define LM_STORE_EXPORT_H

#include "core/progress.h"
#include "store/corpus.h"

typedef struct {
    const char *folder;
    lm_split split; /* LM_SPLITS for all, in their order */
    /* These samples of the split; or, if there are none, up to `count` from its `first`. */
    const int64_t *ids;
    int id_count;
    int64_t first, count;
    int64_t epoch; /* whose order `first` counts in; or -1, for the stored order */
    const lm_progress *progress;
} lm_export_request;

/* Writes nothing unless the choice is sound. Members of a mixture may share ids, so each has its
 * own folder within the request's. */
lm_status lm_export(const lm_corpus *corpus, const lm_export_request *request, int64_t *exported,
                    lm_error *err) LM_CHECKED;

#endif

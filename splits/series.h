/* Names that tell of one place seen from several spots, which no fingerprint can. */
#ifndef LM_SPLITS_SERIES_H
#define LM_SPLITS_SERIES_H

#include "splits/scenes.h"

typedef struct {
    const char *path;
    int source; /* which may have several names */
} lm_source_name;

/* Joins Poly Haven's series and Laval's near-consecutive frames. docs/splits.md has the rules. */
lm_status lm_series_join(const lm_source_name *names, int count, lm_scenes *scenes,
                         lm_error *err) LM_CHECKED;

#endif

/* Names that tell of one place seen from several spots, which no fingerprint can. */
#ifndef LM_SPLITS_SERIES_H
#define LM_SPLITS_SERIES_H

#include "splits/catalogue.h"

/* Joins Poly Haven's series and Laval's near-consecutive frames. docs/splits.md has the rules. */
lm_status lm_series_join(const lm_source *sources, lm_scenes *scenes, lm_error *err) LM_CHECKED;

#endif

/* One pass over an exhibit: the faults of its samples, and the tallies that all else is made from.
 * The result does not depend on the threads. */
#ifndef LM_AUDIT_CENSUS_H
#define LM_AUDIT_CENSUS_H

#include "audit/findings.h"
#include "audit/measures.h"

/* Cells of equal solid angle: even in yaw from -180, and in the sine of pitch from the top. */
enum { LM_SKY_COLUMNS = 48, LM_SKY_ROWS = 24, LM_TONE_BINS = 180 };

/* Of one source or subject. */
typedef struct {
    int64_t samples;
    lm_site example;     /* its first sample */
    double focal_length; /* the longest of its views, in pixels */
    uint32_t *tones;     /* of a subject: samples by whole degrees of skin tone, from -90 */
} lm_tally;

/* Start it zeroed, and free it even if a call fails. */
typedef struct {
    const lm_exhibit *exhibit;
    int64_t samples; /* that were looked at */
    lm_findings findings;
    lm_histogram histograms[LM_MEASURES][LM_SPLITS];
    int64_t sky[LM_SPLITS][LM_SKY_ROWS][LM_SKY_COLUMNS]; /* the strongest light of each sample */
    lm_tally *sources, *subjects;
    uint32_t *tones;
    struct lm_mark *marks; /* one a sample, to find duplicates */
} lm_census;

/* Looks at `most` samples, evenly spread, or with 0 at all. */
lm_status lm_census_take(const lm_exhibit *exhibit, int64_t most, lm_census *census,
                         lm_error *err) LM_CHECKED;
void lm_census_free(lm_census *census);

/* Adds what is wrong with the sources and subjects themselves, and lists that in the `faults` of
 * each source's entry. */
lm_status lm_census_judge_inputs(lm_census *census, lm_error *err) LM_CHECKED;
/* Adds how val and test differ from train. `summary` counts each split's scenes and people. */
void lm_census_compare_splits(lm_census *census, const json_t *summary);

/* A new object of all plots; or NULL. It also adds `audited` to each input's entry, and to a
 * subject's its `skin_tone`. */
json_t *lm_census_plots(const lm_census *census);

#endif

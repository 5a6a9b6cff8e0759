/* Which prediction goes with which true map. */
#ifndef LM_AUDIT_SCORE_JOIN_H
#define LM_AUDIT_SCORE_JOIN_H

#include "audit/score_maps.h"

typedef struct {
    const lm_map_entry *predicted, *truth, *mask;
} lm_map_match;

/* Borrows from the sets. Start it zeroed. */
typedef struct {
    lm_map_match *items; /* by key */
    size_t count;
    size_t unpredicted; /* true maps of the same splits that have no prediction */
    size_t unmatched;   /* predictions that have no truth */
} lm_map_matches;

/* Both sets are open. Of a true corpus with no split chosen, only those splits count that hold a
 * prediction. Unless `partial`, a map that only one side has is an error. */
lm_status lm_maps_join(lm_map_set *predicted, lm_map_set *truth, bool partial,
                       lm_map_matches *matches, lm_error *err) LM_CHECKED;
/* Gives each match its mask, or all the same one if `masks` is a single file. */
lm_status lm_maps_join_masks(lm_map_set *masks, lm_map_matches *matches, lm_error *err) LM_CHECKED;
void lm_map_matches_free(lm_map_matches *matches);

#endif

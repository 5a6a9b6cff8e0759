/* The scene of each scored map, which is the unit that intervals are drawn over. */
#ifndef LM_AUDIT_SCORE_SCENES_H
#define LM_AUDIT_SCORE_SCENES_H

#include "audit/score_join.h"
#include "splits/scenes_find.h"

/* Comparing each with each takes too long for more. */
enum { LM_MOST_COMPARED_MAPS = 100000 };

/* Both set one scene for each match, counted from 0 in order of first match. */

/* From a user's table of names and scenes. */
lm_status lm_score_read_scenes(const char *table, const lm_map_matches *matches, int *scenes,
                               lm_error *err) LM_CHECKED;
/* From the truth's labels; or, if `looks` is not NULL, from its fingerprints and the names too. */
lm_status lm_score_find_scenes(const lm_map_matches *matches, lm_source *looks,
                               const lm_scene_search *search, int *scenes,
                               lm_error *err) LM_CHECKED;

#endif

/* Finds which sources show one scene, from their hashes, fingerprints and names. */
#ifndef LM_SPLITS_SCENES_FIND_H
#define LM_SPLITS_SCENES_FIND_H

#include "splits/catalogue.h"
#include "splits/series.h"

/* Zeroed is the default. */
typedef struct {
    struct lm_cache *cache; /* remembers the comparison of a whole set */
    int threads;
    const lm_progress *progress;
    const lm_source_name *aliases; /* the names of identical files that were left out */
    int alias_count;
} lm_scene_search;

/* Adds to the joins of `scenes`, which was created for as many sources. */
lm_status lm_scenes_find(const lm_source *sources, const lm_scene_search *search, lm_scenes *scenes,
                         lm_error *err) LM_CHECKED;

#endif

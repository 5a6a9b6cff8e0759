/* Finds which sources show one scene, from their hashes, fingerprints and names. */
#ifndef LM_SPLITS_SCENES_FIND_H
#define LM_SPLITS_SCENES_FIND_H

#include "splits/catalogue.h"

/* Zeroed is the default. */
typedef struct {
    struct lm_cache *cache; /* remembers the comparison of a whole set */
    int threads;
    const lm_progress *progress;
} lm_scene_search;

/* Adds to the joins of `scenes`, which was created for as many sources. */
lm_status lm_scenes_find(const lm_source *sources, const lm_scene_search *search, lm_scenes *scenes,
                         lm_error *err) LM_CHECKED;

#endif

/* For each test scene, the training scene that looks most like it. A person who goes through the
 * closest pairs finds what a fingerprint cannot prove, such as a camera that was moved. */
#ifndef LM_SPLITS_NEAREST_H
#define LM_SPLITS_NEAREST_H

#include "splits/scenes_find.h"

typedef struct {
    int test, train; /* the two scenes' most similar sources */
    double similarity;
} lm_neighbours;

/* `*pairs`, to free(), has one for each test scene, closest first; none if nothing is in train. */
lm_status lm_nearest_find(const lm_source *sources, int count, const lm_scene_search *search,
                          lm_neighbours **pairs, int *pair_count, lm_error *err) LM_CHECKED;

#endif

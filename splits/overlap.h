/* The scenes that several sets of sources, such as corpora and folders, have in common. */
#ifndef LM_SPLITS_OVERLAP_H
#define LM_SPLITS_OVERLAP_H

#include "splits/scenes_find.h"

/* A scene that more than one set holds. */
typedef struct {
    const int *members; /* indices into the overlap's sources, rising */
    int count;
    bool crosses; /* its members are not all in one split */
    /* Two members from different sets, and from different splits if it crosses. */
    int first, second;
    lm_join link; /* the first that brought two sets together, from the earlier set */
} lm_shared_scene;

/* Start it zeroed, add the sets, then find. It borrows the sources' texts. */
typedef struct {
    int count, set_count, shared_count;
    lm_source *sources; /* set after set: path, hash, scene, split, groups and fingerprint */
    int *sets;          /* of each source, counted from 0 */
    lm_shared_scene *shared;
    int *members;
    size_t source_capacity, set_capacity;
} lm_overlap;

lm_status lm_overlap_add(lm_overlap *overlap, const lm_source *sources, int count,
                         lm_error *err) LM_CHECKED;
/* `sources` is that list of the corpus's plan or manifest. No panorama is read. */
lm_status lm_overlap_add_corpus(lm_overlap *overlap, const char *folder, const json_t *sources,
                                lm_error *err) LM_CHECKED;
/* Makes one set of the last two. */
void lm_overlap_merge(lm_overlap *overlap);
/* Sets `shared`. Sources are of one scene by bytes, fingerprint or name, by a group that both name,
 * or because their own set says so. */
lm_status lm_overlap_find(lm_overlap *overlap, const lm_scene_search *search,
                          lm_error *err) LM_CHECKED;
void lm_overlap_free(lm_overlap *overlap);

#endif

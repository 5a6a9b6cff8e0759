/* Sources united into scenes, with the reason for each join. Sources are indices into an array. */
#ifndef LM_SPLITS_SCENES_H
#define LM_SPLITS_SCENES_H

#include <jansson.h>

#include "core/memory.h"

typedef enum {
    LM_JOIN_COPY,   /* the same bytes, or matching fingerprints */
    LM_JOIN_SERIES, /* names in one Poly Haven series */
    LM_JOIN_FRAMES, /* near-consecutive Laval frames */
    LM_JOIN_GROUP,  /* the user's word, or that of a corpus's plan */
} lm_join_reason;

typedef struct {
    int first, second;
    lm_join_reason reason;
} lm_join;

/* Zeroed is empty. */
typedef struct {
    int count, join_count;
    lm_join *joins; /* those that united two scenes, so there are count - join_count scenes */
    int *parents, *sizes;
} lm_scenes;

/* Each of `count` sources starts as a scene of its own. */
lm_status lm_scenes_create(int count, lm_scenes *scenes, lm_error *err) LM_CHECKED;
void lm_scenes_free(lm_scenes *scenes);

/* Does nothing if the two are already of one scene. */
void lm_scenes_join(lm_scenes *scenes, lm_join join);
/* Joins `source`, as a group, to the first that came with this key; `firsts` is an object that
 * remembers those. A NULL key is a lack of memory. */
lm_status lm_scenes_join_by_key(lm_scenes *scenes, json_t *firsts, const char *key, int source,
                                lm_error *err) LM_CHECKED;
/* The same for each text of a list, which may be NULL. */
lm_status lm_scenes_join_by_keys(lm_scenes *scenes, json_t *firsts, const json_t *keys, int source,
                                 lm_error *err) LM_CHECKED;
/* The same source for all of one scene, until the next join. Threads may call it at once. */
int lm_scenes_root(const lm_scenes *scenes, int source);
/* Sets each source's scene, counted from 0 in order of first source. Gives how many there are. */
int lm_scenes_number(const lm_scenes *scenes, int *numbers);

/* "copy", "series", "frames" or "group". */
const char *lm_join_name(lm_join_reason reason);

#endif

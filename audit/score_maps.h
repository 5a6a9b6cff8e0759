/* The maps on one side of a score, wherever they are kept: in a corpus, in a folder of pictures, or
 * in plain HDF5 files. */
#ifndef LM_AUDIT_SCORE_MAPS_H
#define LM_AUDIT_SCORE_MAPS_H

#include "splits/inputs.h"
#include "store/corpus.h"

typedef struct {
    char *name;      /* an id, or a file's path without its extension, in lower case */
    const char *key; /* what it is joined by: the name, or its end */
    int64_t scene;   /* any label, or LM_NO_SCENE */
    int part;        /* its shard or file */
    int64_t row;
    lm_split split; /* LM_SPLITS outside a corpus */
} lm_map_entry;
enum { LM_NO_SCENE = -1 };

typedef struct {
    lm_image radiance;     /* RGB */
    uint8_t *valid, *seen; /* a byte a texel, or NULL; only the truth has them */
} lm_scored_map;
void lm_scored_map_free(lm_scored_map *map);

/* One thread's place in a set. Start it zeroed. */
typedef struct {
    lm_reader reader;
    int part;
    lm_unpacker unpacker;
} lm_map_cursor;
void lm_map_cursor_free(lm_map_cursor *cursor);

/* Set the first four members, zero the rest, and free it even if opening fails. */
typedef struct lm_map_set lm_map_set;
struct lm_map_set {
    const char *path;
    const char *field; /* NULL for `envmap`, or for the only one that could be it */
    bool is_truth;
    lm_split split; /* the only one of a corpus to list, or LM_SPLITS */

    lm_map_entry *entries;
    size_t count, capacity;
    bool is_target;  /* it holds the `target` encoding, not radiance */
    bool sequential; /* it is far quicker to read in its own order */
    lm_corpus corpus;
    int64_t *scenes; /* of a mixture's sources */
    lm_inputs files;
    struct lm_open_table *table;
    /* Any thread may call it. */
    lm_status (*read)(const lm_map_set *set, const lm_map_entry *entry, lm_map_cursor *cursor,
                      lm_scored_map *map, lm_error *err);
};

/* Lists the maps, but a corpus's only when lm_maps_list_split asks. */
lm_status lm_maps_open(lm_map_set *set, lm_error *err) LM_CHECKED;
lm_status lm_maps_list_split(lm_map_set *set, lm_split split, lm_error *err) LM_CHECKED;
void lm_map_set_free(lm_map_set *set);
/* The file that holds it, for messages. */
const char *lm_maps_place(const lm_map_set *set, const lm_map_entry *entry);

/* From a picture, at `size`: set where it is not black. */
lm_status lm_maps_read_mask(const char *path, lm_size size, uint8_t **mask,
                            lm_error *err) LM_CHECKED;
/* Keeps flux. A new texel is valid if all under it are, and seen if most are. */
lm_status lm_scored_map_resize(lm_scored_map *map, lm_size size, lm_error *err) LM_CHECKED;

/* For the three kinds of set. Adding takes the entry's name, which is NULL if memory ran out. */
lm_status lm_maps_add(lm_map_set *set, lm_map_entry entry, lm_error *err) LM_CHECKED;
lm_status lm_maps_open_corpus(lm_map_set *set, const char *path, lm_error *err) LM_CHECKED;
/* These two take the set's `files`. */
lm_status lm_maps_open_pictures(lm_map_set *set, lm_error *err) LM_CHECKED;
lm_status lm_maps_open_tables(lm_map_set *set, lm_error *err) LM_CHECKED;
void lm_maps_close_tables(lm_map_set *set);
bool lm_maps_is_shard(const char *path);

#endif

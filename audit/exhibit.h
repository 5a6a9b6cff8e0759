/* What an audit or a contact sheet looks at: a corpus, a mixture, one shard, or plain panoramas,
 * each of which then stands as one sample. Samples have positions, in the order they are stored. */
#ifndef LM_AUDIT_EXHIBIT_H
#define LM_AUDIT_EXHIBIT_H

#include "audit/roles.h"
#include "gen/config.h"
#include "store/corpus.h"

/* Borrowed for the exhibit's life. */
typedef struct {
    const char *path;
    /* For panoramas only: the config that they are meant for, and the catalogue's cache. */
    const char *config, *cache;
    lm_texts set;
    double cache_gigabytes;
    int threads;
    const lm_progress *progress;
} lm_exhibit_request;

/* A shard, or one panorama. */
typedef struct {
    lm_split split;
    int64_t first, samples;
} lm_segment;

/* Owns what it points to. Start it zeroed, and free it even if opening fails. */
typedef struct {
    const lm_exhibit_request *request;
    lm_corpus corpus; /* it has no members if these are panoramas */
    /* The entries of all members end to end, each given its `number` here and its `member`. */
    json_t *sources, *subjects, *skipped;
    size_t segment_count;
    lm_segment *segments;
    int64_t samples, split_samples[LM_SPLITS];
    /* For panoramas only: */
    lm_config config;
    lm_catalogue catalogue;
    lm_fields *fields;
    double focal_length; /* as in lm_needs */
} lm_exhibit;

lm_status lm_exhibit_open(const lm_exhibit_request *request, lm_exhibit *exhibit,
                          lm_error *err) LM_CHECKED;
void lm_exhibit_free(lm_exhibit *exhibit);

static inline bool lm_exhibit_is_folder(const lm_exhibit *exhibit) {
    return !exhibit->corpus.member_count;
}

/* Adds to `positions` up to `most`, evenly spread over a split, or with LM_SPLITS over all. Gives
 * how many. */
int64_t lm_exhibit_pick(const lm_exhibit *exhibit, lm_split split, int64_t most,
                        int64_t *positions);

/* One sample, borrowed for the length of a visit. */
typedef struct {
    int64_t position, id;
    lm_split split;
    int member;
    int source, subject; /* numbers in the exhibit's lists; -1 if there is none */
    const char *damage;  /* why it could not be read; then `sample` is NULL */
    const lm_fields *fields;
    lm_roles roles;
    const uint8_t *sample;
} lm_specimen;

/* The entry of "sources" or "subjects" that an index in a sample stands for, borrowed; or NULL. */
json_t *lm_specimen_input(const lm_exhibit *exhibit, const lm_specimen *specimen, const char *list,
                          int32_t index);

typedef struct {
    const int64_t *positions; /* NULL for every sample */
    int64_t count;
    const char *unit; /* for the progress bar */
    /* Called on any thread, once for each of `positions`; `index` counts those. */
    lm_status (*visit)(void *context, int64_t index, const lm_specimen *specimen, lm_error *err);
    void *context;
} lm_tour;

/* Each thread holds one sample and one open shard. */
lm_status lm_exhibit_visit(const lm_exhibit *exhibit, const lm_tour *tour,
                           lm_error *err) LM_CHECKED;

#endif

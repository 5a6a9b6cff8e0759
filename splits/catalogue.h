/* The panoramas, or other sources, of a corpus: each one's identity, scene and split. */
#ifndef LM_SPLITS_CATALOGUE_H
#define LM_SPLITS_CATALOGUE_H

#include <jansson.h>

#include "core/highlights.h"
#include "core/options.h"
#include "core/progress.h"
#include "formats/panorama.h"
#include "splits/fingerprint.h"
#include "splits/lighting.h"
#include "splits/medium.h"
#include "splits/rules.h"
#include "splits/scenes.h"

typedef struct {
    char *file;       /* where it is opened */
    const char *path; /* the end of `file`: relative to its input folder */
    lm_hash hash;
    int scene;
    lm_split split;
    lm_size size;
    lm_repairs repairs;
    bool ldr;
    double weight; /* above 0: samples are shared among sources in proportion to it */
    /* These are borrowed, and NULL where there is none. */
    const char *collection;
    json_t *groups, *tags; /* lists of texts; sources that share a group are of one scene */
    lm_fingerprint fingerprint;
    lm_highlights highlights;
    lm_hash companion; /* of its second file, if its medium has such; else zeroed */
    /* Borrowed. NULL, or the source is a block of a recording, which this describes. It then has no
     * fingerprint, and its hash is not that of a file. */
    json_t *recording;
    /* Only in a catalogue that was built: */
    lm_lighting_class lighting;
    int input;  /* its label in the catalogue's rules */
    bool fixed; /* a pin, a block or an earlier plan decided its split */
} lm_source;

/* A file that was left out. Both texts are UTF-8, and name no folder of this machine. */
typedef struct {
    char *path, *reason;
} lm_skipped;

/* Borrows its texts and `progress`, which must outlive the catalogue. */
typedef struct {
    const char *const *inputs; /* folders, image files and lists of them */
    int input_count;
    lm_panorama_options panorama;
    lm_split_settings splits;
    bool skip_bad;
    const char *cache;      /* NULL for the default folder */
    double cache_gigabytes; /* 0 keeps no cache */
    int threads;
    const lm_progress *progress;
    /* The plan of a corpus that is being extended, or NULL. Its `sources` and `subjects` must all
     * be among the inputs. They keep their indices, scenes and splits, and the new ones follow
     * them. A new one that would bridge two splits goes to `skipped`. */
    const json_t *placed;
    /* In [0, 1): how far along the new files to begin. Processes that share a cache and begin apart
     * find most of them decoded by each other. */
    double lead;
    const lm_collection *collections; /* these two as in lm_rule_scope */
    bool comparing;
    const char *exclude;     /* a list of inputs to leave out, or NULL */
    const lm_medium *medium; /* NULL for panoramas */
} lm_catalogue_request;

#define LM_CACHE_GIGABYTES 20

/* Option rows for a command whose `owner` has those members of the request. */
#define LM_CATALOGUE_OPTIONS(owner)                                                                \
    {LM_OPTION("exclude", TEXT, owner, exclude, NULL,                                              \
               "a list of panoramas to leave out, such as audit's rejects"),                       \
     .value_name = "FILE"},                                                                        \
        {LM_OPTION("skip-bad", FLAG, owner, skip_bad, NULL, "record unusable files, and go on")},  \
        LM_CACHE_OPTIONS(owner)
#define LM_CACHE_OPTIONS(owner)                                                                    \
    {LM_OPTION("cache", TEXT, owner, cache, NULL,                                                  \
               "where decoded inputs are kept (default $XDG_CACHE_HOME/lightmill)"),               \
     .value_name = "DIR"},                                                                         \
    {                                                                                              \
        LM_OPTION("cache-size", REAL, owner, cache_gigabytes, LM_QUOTE(LM_CACHE_GIGABYTES),        \
                  "0 keeps no cache"),                                                             \
            .value_name = "GB", .max = 1e6                                                         \
    }

typedef struct {
    lm_catalogue_request request;
    int count, scenes, skipped_count;
    lm_source *sources; /* by path, then hash, after those that were placed before */
    lm_skipped *skipped;
    size_t skipped_capacity;
    struct lm_cache *cache;
    lm_rules rules;
    lm_scenes joined;   /* why sources share a scene; empty unless the catalogue was built */
    json_t *recordings; /* NULL, or a list of what its sources borrow */
} lm_catalogue;

/* Decodes each new file once, on all threads, and keeps its reduced panorama in the cache. A file
 * that the cache knows is not opened. Repairs, copies and skipped files are noted. */
lm_status lm_catalogue_build(const lm_catalogue_request *request, lm_catalogue *catalogue,
                             lm_error *err) LM_CHECKED;
/* From the cache, or else from the file if its hash still holds: the same bytes either way. Any
 * thread may call it. */
lm_status lm_catalogue_load(const lm_catalogue *catalogue, int source, lm_panorama *panorama,
                            lm_error *err) LM_CHECKED;
/* Adds to `skipped`, which also lists the other inputs of a corpus that were left out. */
lm_status lm_catalogue_skip(lm_catalogue *catalogue, const char *path, const char *reason,
                            lm_error *err) LM_CHECKED;
void lm_catalogue_free(lm_catalogue *catalogue);

/* A new {path, hash, scene, split, ...}, with no folder of this machine in it; or NULL. */
json_t *lm_source_json(const lm_source *source);
/* The reverse, without `file` or fingerprint; it borrows from `json`. False if that is malformed.
 */
bool lm_source_parse(json_t *json, lm_source *source);
/* `name` may be NULL. */
bool lm_split_parse(const char *name, lm_split *split);
static inline json_t *lm_skipped_json(const lm_skipped *skipped) {
    return json_pack("{ss ss}", "path", skipped->path, "reason", skipped->reason);
}

#endif

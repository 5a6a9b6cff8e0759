/* What a recipe gives the engine. It declares its fields, prepares a source once, and renders runs:
 * fixed ranges of that source's samples. A sample depends on the config, the source and its own
 * random stream, and on nothing else. */
#ifndef LM_GEN_RECIPE_H
#define LM_GEN_RECIPE_H

#include "core/random.h"
#include "formats/panorama.h"
#include "gen/subjects.h"
#include "store/fields.h"

typedef struct {
    int panorama_width;       /* wider sources are reduced to this */
    int least_panorama_width; /* narrower sources get a note; 0 for none */
    int run_length;           /* runs start at its multiples; 1 unless the recipe sets it */
    /* No sample depends on earlier ones of its run, so a run may also start between multiples. It
     * still ends at the next one, or sooner. */
    bool independent;
    /* Runs read a video, which is fast only from front to back. So the engine starts them in order,
     * and each only once the one before has called `fetched`. */
    bool in_order;
    int least_run;       /* of independent samples: the fewest that are worth rendering together */
    lm_hash inputs;      /* of any other files that the recipe read; goes into the plan */
    double focal_length; /* the longest of any view, in pixels; 0 if views adapt to their source */
} lm_needs;

typedef struct lm_run {
    uint64_t seed;
    lm_hash source;
    lm_split split; /* the source's; a subject must be of the same */
    int64_t first;  /* the first sample's ordinal in its source */
    int count;      /* at most the run length; a shorter run is the start of the longer one */
    bool augment;   /* false in val and test, unless asked for */
    /* For a recipe that draws on a second source. */
    const lm_catalogue *catalogue;
    int source_index;
    int subjects; /* only the first so many may be shown */
    /* The recipe fills `sample` and calls `emit`, `count` times and in order. Nothing in `sample`
     * survives that call, and the pointer may change. */
    uint8_t *sample;
    lm_status (*emit)(struct lm_run *run, lm_error *err);
    void (*fetched)(struct lm_run *run); /* see `in_order` */
} lm_run;

static inline lm_random lm_run_random(const lm_run *run, int index) {
    return lm_random_start(run->seed, run->source, (uint64_t)(run->first + index));
}

/* What a recipe that lists its own sources is asked for. */
typedef struct {
    lm_catalogue_request inputs; /* whose medium is NULL if these are panoramas to simulate under */
    int64_t seed;
    int64_t samples; /* in all; 0 for as many as there are */
} lm_enlistment;

/* `state` is made once and `prepared` once a source; threads share both, and only read them. Each
 * thread has its own `scratch`. Whatever a call leaves in its result pointer is released, even if
 * the call fails, and the release functions accept NULL. */
typedef struct {
    const char *name, *summary;
    const lm_option *options; /* the recipe's own keys of a config */
    size_t settings_size;
    const lm_medium *medium;         /* what its sources are; NULL for panoramas */
    const lm_subject_kind *subjects; /* what `meet` takes; NULL for light-stage captures */
    int samples_per_source;          /* where the user gives no count; 0 for the usual */

    /* Checks the settings and adds the fields; `state` may borrow from both. */
    lm_status (*open)(const void *settings, lm_fields *fields, lm_needs *needs, void **state,
                      lm_error *err);
    /* NULL if the recipe takes no subjects. Called once, before any `prepare`; `state` may borrow
     * them. Every split that has samples has a subject. */
    lm_status (*meet)(void *state, const lm_subjects *subjects, lm_error *err);
    void (*close)(void *state);

    /* May take what it wants from `panorama`, which the caller then frees. */
    lm_status (*prepare)(const void *state, lm_panorama *panorama, void **prepared, lm_error *err);
    /* NULL, or these two stand in for lm_catalogue_build and `prepare`. The sources are then blocks
     * of recordings, and each has as many samples as its weight. "builtin" is the only subject. */
    lm_status (*enlist)(const void *state, const lm_enlistment *request, lm_catalogue *catalogue,
                        lm_error *err);
    lm_status (*load)(const void *state, const lm_catalogue *catalogue, int source, void **prepared,
                      lm_error *err);
    void (*release)(void *prepared);

    /* Both NULL if it needs none. */
    lm_status (*create_scratch)(const void *state, void **scratch, lm_error *err);
    void (*free_scratch)(void *scratch);

    lm_status (*render)(const void *state, const void *prepared, void *scratch, lm_run *run,
                        lm_error *err);
} lm_recipe;

static inline const lm_subject_kind *lm_recipe_subjects(const lm_recipe *recipe) {
    return recipe->subjects ? recipe->subjects : &lm_capture_subjects;
}

/* All that gen/recipes defines, listed by the build. Ends with NULL. */
extern const lm_recipe *const lm_recipes[];

#endif

/* Where a corpus's inputs lie on this machine. plan.json records it and no hash covers it:
 *
 *     inputs   the absolute paths given for panoramas
 *     places   subjects: the same for subjects
 *              captures: how those are read
 *              config:   the config's keys that are paths, in full
 *              files:    by hash, each source that its name does not find
 *              listing:  a hash of the names of all that was found
 *              rules:    a hash of the tables and lists that decided the splits */
#ifndef LM_GEN_PLACES_H
#define LM_GEN_PLACES_H

#include "gen/config.h"
#include "store/plan.h"

/* Borrows its texts from the lists and the plan. Start it zeroed, and free it even if a call fails.
 */
typedef struct {
    lm_texts panoramas, subjects;
    lm_inputs panorama_files, subject_files; /* by path */
    const lm_medium *medium;                 /* of the first list */
} lm_places;

typedef enum {
    LM_PLACES_GIVEN,    /* the plan's stand in only for a list that is NULL or empty */
    LM_PLACES_TOGETHER, /* those of the plan's that are still there are added */
} lm_places_choice;

/* The members of a mixture share one list of places. This gives those of the kind that the plan's
 * recipe reads, photographs or panoramas; or all, if there is none of that kind. */
lm_texts lm_places_suiting(const lm_plan *plan, const lm_texts *places);

/* Fills only the two lists of zeroed `sorted`. Recordings are sources, even if named as subjects.
 */
lm_status lm_places_sort_out(const lm_recipe *recipe, const lm_texts *panoramas,
                             const lm_texts *subjects, lm_places *sorted, lm_error *err) LM_CHECKED;
/* Lists the files, and opens none. `plan` may be zeroed. */
lm_status lm_places_find(const lm_recipe *recipe, const lm_texts *panoramas,
                         const lm_texts *subjects, const lm_plan *plan, lm_places_choice choice,
                         lm_places *places, lm_error *err) LM_CHECKED;
void lm_places_free(lm_places *places);

/* The two members, as a new object; or NULL. `earlier` is the plan being extended, or zeroed. */
json_t *lm_places_json(const lm_places *places, const lm_folder_options *captures,
                       const lm_config *config, const lm_catalogue *catalogue,
                       const lm_plan *earlier);
/* Whether the files have the names that they had when the plan was made. */
bool lm_places_are_as_planned(const lm_places *places, const lm_plan *plan);
/* Whether those tables and lists have the bytes that they had then. */
bool lm_places_rules_are_as_planned(const lm_config *config, const lm_plan *plan);

/* The run of `files`, which are by path, that a plan would list as `path`. */
const lm_input *lm_places_named(const lm_inputs *files, const char *path, int *count);
/* The file that the plan recorded for this entry of its `sources`, or NULL. */
const char *lm_places_file(const lm_plan *plan, const json_t *source);
/* Borrows from the plan. */
lm_folder_options lm_places_captures(const lm_plan *plan);
/* The keys of the plan's config that rendering needs, with paths in full, as text to free(); or
 * NULL. */
char *lm_places_config(const lm_plan *plan);

#endif

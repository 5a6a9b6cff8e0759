/* The subjects that a corpus shows, light-stage captures or objects: each one's identity, split
 * and contents. */
#ifndef LM_GEN_SUBJECTS_H
#define LM_GEN_SUBJECTS_H

#include "gen/insertion/form.h"
#include "relight/folder.h"
#include "relight/pack.h"
#include "splits/cache.h"
#include "splits/catalogue.h"
#include "splits/inputs.h"

typedef struct {
    char *path; /* UTF-8; relative to its input folder, or "builtin/N" */
    lm_hash hash;
    int person; /* captures of one person share this, and a split */
    lm_split split;
    lm_pack pack;
    /* An object has these in place of a pack, and is read when it is shown. */
    char *file;
    lm_form form; /* known only while a corpus is planned */
    /* These are borrowed, and NULL where there is none. */
    const char *collection;
    json_t *groups, *tags;
    int input; /* its label in the subjects' rules */
} lm_subject;

static inline bool lm_subject_is_open(const lm_subject *subject) {
    return subject->pack.count || subject->file;
}
/* Of its person; NULL if no view says. */
const char *lm_subject_name(const lm_subject *subject);
void lm_subject_free(lm_subject *subject);

typedef lm_status lm_subject_step(const char *file, const lm_folder_options *options,
                                  lm_cache *cache, lm_subject *subject, lm_error *err);

/* What a recipe's subjects are. */
typedef struct {
    const char *wanted; /* what to give --subjects, for errors */
    /* Adds what a place stands for, and reads none of it. */
    lm_status (*find)(const char *place, lm_inputs *found, lm_error *err);
    bool (*is_one)(const char *path);
    lm_subject_step *identify; /* sets the hash, and opens the subject if that is no more work */
    /* Opens an identified subject. NULL for objects, whose hash is checked whenever they are read.
     */
    lm_subject_step *pack;
} lm_subject_kind;

/* A capture's folder, a pack, a folder with any of those below it, or "builtin". */
extern const lm_subject_kind lm_capture_subjects;

/* The path of a built-in subject starts with this and a slash. */
#define LM_BUILTIN "builtin"
lm_status lm_builtin_add(const char *name, lm_inputs *found, lm_error *err) LM_CHECKED;
/* The name that `file` was added by, or NULL for any other file. */
const char *lm_builtin_name(const char *file);

/* Start it zeroed, and free it even if a call fails. */
typedef struct {
    int count, people;
    lm_subject *items; /* by path, then hash; the `subject` field indexes them */
    lm_rules rules;
} lm_subjects;

/* Opens each, and packs those that are not packs and that the catalogue's cache lacks. The
 * catalogue's request holds for them too, and its `skipped` lists those left out. A split that
 * has no people loses its sources to train. */
lm_status lm_subjects_open(const lm_subject_kind *kind, const lm_inputs *found,
                           const lm_folder_options *captures, lm_catalogue *catalogue,
                           lm_subjects *subjects, lm_error *err) LM_CHECKED;
void lm_subjects_free(lm_subjects *subjects);

/* Among the first `count`, every one of the split is as likely, and a new one changes only the
 * draws that it wins. `*random` becomes a stream of the winner's own. */
int lm_subjects_choose(const lm_subjects *subjects, int count, lm_split split, lm_random *random);

/* A new list of {path, hash, person, split, ...}; or NULL. */
json_t *lm_subjects_json(const lm_subjects *subjects);

#endif

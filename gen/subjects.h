/* The light-stage subjects that a corpus is made from: each one's identity, split and pack. */
#ifndef LM_GEN_SUBJECTS_H
#define LM_GEN_SUBJECTS_H

#include "relight/folder.h"
#include "relight/pack.h"
#include "splits/catalogue.h"
#include "splits/inputs.h"

typedef struct {
    char *path; /* UTF-8; relative to its input folder, or "builtin/N" */
    lm_hash hash;
    int person; /* captures of one person share this, and a split */
    lm_split split;
    lm_pack pack;
    /* These are borrowed, and NULL where there is none. */
    const char *collection;
    json_t *groups, *tags;
    int input; /* its label in the subjects' rules */
} lm_subject;

/* Of its person; NULL if no view says. */
const char *lm_subject_name(const lm_subject *subject);
void lm_subject_free(lm_subject *subject);

/* Start it zeroed, and free it even if a call fails. */
typedef struct {
    int count, people;
    lm_subject *items; /* by path, then hash; the `subject` field indexes them */
    lm_rules rules;
} lm_subjects;

/* Adds what each place stands for, and reads none of it. A place is a capture's folder, a pack, a
 * folder with any of those below it, or "builtin". */
lm_status lm_subjects_find(const lm_texts *places, lm_inputs *found, lm_error *err) LM_CHECKED;
/* Whether `path` is a complete capture's folder, or is named as a pack. */
bool lm_is_subject(const char *path);
/* Opens each, and packs those that are not packs and that the catalogue's cache lacks. The
 * catalogue's request holds for them too, and its `skipped` lists those left out. A split that
 * has no people loses its sources to train. */
lm_status lm_subjects_open(const lm_inputs *found, const lm_folder_options *captures,
                           lm_catalogue *catalogue, lm_subjects *subjects,
                           lm_error *err) LM_CHECKED;
void lm_subjects_free(lm_subjects *subjects);

/* A new list of {path, hash, person, split, ...}; or NULL. */
json_t *lm_subjects_json(const lm_subjects *subjects);

#endif

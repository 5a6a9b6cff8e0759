/* The light-stage subjects that a corpus is made from: each one's identity, split and pack. */
#ifndef LM_GEN_SUBJECTS_H
#define LM_GEN_SUBJECTS_H

#include "relight/pack.h"
#include "splits/catalogue.h"

typedef struct {
    char *path; /* relative to its input folder, or "builtin/N" */
    lm_hash hash;
    int person; /* captures of one person share this, and a split */
    lm_split split;
    lm_pack pack;
} lm_subject;

/* Start it zeroed. */
typedef struct {
    int count;
    lm_subject *items; /* by path, then hash; the `subject` field indexes them */
} lm_subjects;

#endif

/* Subjects as people, in splits that agree with the panoramas'. */
#ifndef LM_GEN_SUBJECTS_SPLIT_H
#define LM_GEN_SUBJECTS_SPLIT_H

#include "gen/subjects.h"

/* Sets each subject's person and split, under the subjects' rules, as lm_catalogue_settle does for
 * sources. A held-out split that lacks either people or scenes gives the other back to train. */
lm_status lm_subjects_split(lm_subjects *subjects, lm_catalogue *catalogue,
                            lm_error *err) LM_CHECKED;

#endif

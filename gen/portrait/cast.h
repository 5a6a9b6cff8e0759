/* The subjects' views, each ready to be lit and framed, and the choice of one for a run. */
#ifndef LM_GEN_PORTRAIT_CAST_H
#define LM_GEN_PORTRAIT_CAST_H

#include "gen/portrait/framing.h"
#include "gen/subjects.h"
#include "relight/weights.h"

/* Of the map, in the camera's frame, that lamps are weighed on. */
#define LM_WEIGHT_MAP ((lm_size){128, 64})

typedef struct {
    int32_t subject, view;
    const lm_reflectance *field;
    lm_cuts cuts;
    lm_cells *cells;
    bool owns_cells; /* views with the same lamps share them */
} lm_sitter;

/* Borrows the subjects. Start it zeroed. */
typedef struct {
    const lm_subjects *subjects;
    int count;
    lm_sitter *sitters; /* subject by subject */
} lm_cast;

lm_status lm_cast_create(const lm_subjects *subjects, lm_cast *cast, lm_error *err) LM_CHECKED;
/* A view of the subject that lm_subjects_choose gives. */
const lm_sitter *lm_cast_choose(const lm_cast *cast, int subjects, lm_split split,
                                lm_random random);
void lm_cast_free(lm_cast *cast);

#endif

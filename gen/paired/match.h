/* Finds how two cameras' clocks stand, from the changes of brightness that both saw. */
#ifndef LM_GEN_PAIRED_MATCH_H
#define LM_GEN_PAIRED_MATCH_H

#include "core/memory.h"

/* Borrows its arrays: for each frame its time, rising, and its mean linear brightness. */
typedef struct {
    int count;
    const double *times, *levels;
} lm_brightness;

typedef struct {
    enum {
        LM_MATCH_FLAT,  /* a camera saw no change */
        LM_MATCH_WEAK,  /* they agree nowhere better than chance would have it */
        LM_MATCH_VAGUE, /* they agree, but on changes too slow to fix a frame */
        LM_MATCH_RIVAL, /* they agree in two places */
        LM_MATCH_FOUND,
    } verdict;
    double offset, rival; /* the second clock less the first, in seconds */
    double agreement;     /* the correlation where they overlap */
    double moment;        /* on the first clock: the middle of the evidence */
} lm_match;

/* `period` is the time between the slower camera's frames. */
lm_status lm_match_find(const lm_brightness *first, const lm_brightness *second, double period,
                        lm_match *match, lm_error *err) LM_CHECKED;

#endif

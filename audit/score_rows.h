/* A map as the scores read it: a row at a time, so that a large one is never copied whole. */
#ifndef LM_AUDIT_SCORE_ROWS_H
#define LM_AUDIT_SCORE_ROWS_H

#include "audit/score_kernels.h"

/* Borrows all but `row`. The arrays need no slack. */
typedef struct {
    const float *values; /* lat-long RGB */
    lm_size size;
    const uint8_t *valid; /* a byte a texel, or NULL */
    const char *whose;    /* for errors */
    float *row;           /* the last one read, with slack */
    double sum;           /* of its values */
} lm_score_rows;

/* Sets `row`, with 0 where a value is negative or not valid. One that is not finite is bad data. */
lm_status lm_score_read_row(lm_score_rows *rows, int y, lm_error *err) LM_CHECKED;
void lm_score_rows_free(lm_score_rows *rows);
/* Sets the `per_texel` values of each texel of row `y` that is not valid to 0, and counts those. */
int lm_score_clear_invalid(const lm_score_rows *rows, int y, int per_texel, float *values);

#endif

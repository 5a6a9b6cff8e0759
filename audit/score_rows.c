#include "audit/score_rows.h"

#include <string.h>

void lm_score_rows_free(lm_score_rows *rows) {
    free(rows->row);
    rows->row = NULL;
}

int lm_score_clear_invalid(const lm_score_rows *rows, int y, int per_texel, float *values) {
    if (!rows->valid)
        return 0;
    const uint8_t *row = rows->valid + (size_t)y * rows->size.width, *end = row + rows->size.width;
    int count = 0;
    for (const uint8_t *at = row; (at = memchr(at, 0, end - at)); at++, count++)
        memset(values + (at - row) * per_texel, 0, per_texel * sizeof *values);
    return count;
}

lm_status lm_score_read_row(lm_score_rows *rows, int y, lm_error *err) {
    int count = 3 * rows->size.width;
    if (!rows->row && !(rows->row = lm_alloc(count, sizeof *rows->row)))
        return LM_FAIL_MEMORY(err);
    const float *given = rows->values + (size_t)y * count, *from = given;
    const uint8_t *valid = rows->valid ? rows->valid + (size_t)y * rows->size.width : NULL;
    if (valid && memchr(valid, 0, rows->size.width)) {
        from = memcpy(rows->row, given, count * sizeof *given);
        lm_score_clear_invalid(rows, y, 3, rows->row);
    }
    if (!isnan(rows->sum = lm_score_kernels_get()->rectify(from, count, rows->row)))
        return LM_OK;
    int at = 0;
    while (fabsf(given[at]) <= LM_SCORE_BRIGHTEST || (valid && !valid[at / 3]))
        at++;
    return LM_FAIL(err, LM_BAD_DATA,
                   "the %s is %g at column %d, row %d; only finite values up to %g can be scored, "
                   "so mend or clamp it",
                   rows->whose, given[at], at / 3, y, LM_SCORE_BRIGHTEST);
}

/* The columns of a recorded log: their headings and units, and the numbers under them. */
#ifndef LM_GEN_PHONE_POLICY_LOG_COLUMNS_H
#define LM_GEN_PHONE_POLICY_LOG_COLUMNS_H

#include "core/geometry.h"
#include "formats/table.h"

/* The front camera's are each just before the back camera's. */
enum {
    LM_LOG_TIME,
    LM_LOG_GYRO_X,
    LM_LOG_GYRO_Y,
    LM_LOG_GYRO_Z,
    LM_LOG_YAW,
    LM_LOG_PITCH,
    LM_LOG_ROLL,
    LM_LOG_FRONT_EXPOSURE,
    LM_LOG_EXPOSURE,
    LM_LOG_FRONT,
    LM_LOG_IMAGE,
    LM_LOG_COLUMNS
};

typedef struct {
    const lm_table *table;
    int row, found;             /* found: how many of the columns it has */
    int places[LM_LOG_COLUMNS]; /* -1 where it has none, or an empty one */
    double factors[LM_LOG_COLUMNS];
    int twice; /* a column that it names twice, or -1 */
    bool time_has_unit;
} lm_log_header;

/* `header` borrows `table`. Errors name the file. */
lm_status lm_log_header_read(const char *path, lm_table *table, lm_log_header *header,
                             lm_error *err) LM_CHECKED;
const char *lm_log_cell(const lm_log_header *header, int row, int column);
/* In seconds and radians. */
lm_status lm_log_number(const lm_log_header *header, int row, int column, double *value,
                        lm_error *err) LM_CHECKED;
/* Three columns from `first` on, which are all filled or all empty. */
lm_status lm_log_triple(const lm_log_header *header, int row, int first, lm_vec3 *v, bool *given,
                        lm_error *err) LM_CHECKED;

#endif

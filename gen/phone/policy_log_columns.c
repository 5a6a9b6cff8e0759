#include "gen/phone/policy_log_columns.h"

#include <ctype.h>
#include <string.h>

#include "core/letters.h"

typedef struct {
    const char *name;
    double factor;
} unit;

static const unit TIMES[] = {{"", 1},      {"s", 1},     {"sec", 1},   {"seconds", 1},
                             {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}, {0}};
static const unit SPEEDS[] = {{"", 1}, {"rads", 1}, {"degs", LM_DEGREE}, {"dps", LM_DEGREE}, {0}};
static const unit ANGLES[] = {
    {"", LM_DEGREE}, {"deg", LM_DEGREE}, {"degrees", LM_DEGREE}, {"rad", 1}, {0}};
static const unit PLAIN[] = {{"", 1}, {0}};

static const struct {
    const char *names[7];
    const unit *units;
} HEADINGS[LM_LOG_COLUMNS] = {
    {{"time", "timestamp", "t", "seconds"}, TIMES},
    {{"gyrox", "gyroscopex", "gx"}, SPEEDS},
    {{"gyroy", "gyroscopey", "gy"}, SPEEDS},
    {{"gyroz", "gyroscopez", "gz"}, SPEEDS},
    {{"yaw"}, ANGLES},
    {{"pitch"}, ANGLES},
    {{"roll"}, ANGLES},
    {{"frontexposure"}, PLAIN},
    {{"exposure", "backexposure"}, PLAIN},
    {{"front", "frontimage"}, PLAIN},
    {{"image", "back", "backimage", "file", "filename", "path"}, PLAIN},
};

/* The unit that `cell` gives, if it names this column; else NULL. */
static const unit *heading_unit(const char *cell, int column) {
    char word[32];
    size_t length = 0;
    for (; *cell && length < sizeof word - 1; cell++)
        if (strncmp(cell, "°", 2) == 0 || strncmp(cell, "µ", 2) == 0)
            length +=
                snprintf(word + length, sizeof word - length, cell[1] == "µ"[1] ? "u" : "deg");
        else if (isalnum((unsigned char)*cell))
            word[length++] = (char)lm_lower((unsigned char)*cell);
    word[LM_MIN(length, sizeof word - 1)] = '\0';
    for (const char *const *name = HEADINGS[column].names; *name; name++)
        for (const unit *u = HEADINGS[column].units; u->name; u++)
            if (strncmp(word, *name, strlen(*name)) == 0 &&
                strcmp(word + strlen(*name), u->name) == 0)
                return u;
    return NULL;
}

/* The row near the top that names a time and the most other columns. */
static lm_log_header find_header(const lm_table *table) {
    lm_log_header best = {table};
    for (int row = 0; row < LM_MIN(table->count, 100); row++) {
        lm_log_header h = {table, row, .twice = -1};
        for (int column = 0; column < LM_LOG_COLUMNS; column++) {
            h.places[column] = -1;
            for (int place = 0; place < table->rows[row].count; place++) {
                const unit *u = heading_unit(lm_table_cell(table, row, place), column);
                if (u && h.places[column] >= 0)
                    h.twice = column;
                else if (u)
                    h.places[column] = place, h.factors[column] = u->factor, h.found++;
                h.time_has_unit |= u && column == LM_LOG_TIME && *u->name;
            }
        }
        if (h.places[LM_LOG_TIME] >= 0 && h.found > best.found)
            best = h;
    }
    return best;
}

static int64_t judge(void *context __attribute__((unused)), const lm_table *table) {
    return find_header(table).found;
}

const char *lm_log_cell(const lm_log_header *h, int row, int column) {
    return lm_table_cell(h->table, row, h->places[column]);
}

lm_status lm_log_number(const lm_log_header *h, int row, int column, double *value, lm_error *err) {
    const char *cell = lm_log_cell(h, row, column);
    if (!lm_table_number(cell, value) || !(fabs(*value) < 1e30))
        return LM_FAIL(err, LM_BAD_DATA, "'%.40s' under '%.40s' is not a number; mend that cell",
                       cell, lm_log_cell(h, h->row, column));
    *value *= h->factors[column];
    return LM_OK;
}

lm_status lm_log_triple(const lm_log_header *h, int row, int first, lm_vec3 *v, bool *given,
                        lm_error *err) {
    *given = *lm_log_cell(h, row, first) || *lm_log_cell(h, row, first + 1) ||
             *lm_log_cell(h, row, first + 2);
    double *parts[] = {&v->x, &v->y, &v->z};
    for (int i = 0; i < 3 && *given; i++)
        LM_TRY(lm_log_number(h, row, first + i, parts[i], err));
    return LM_OK;
}

static lm_status check_header(const lm_log_header *h, lm_error *err) {
    if (!h->found)
        return LM_FAIL(err, LM_BAD_DATA,
                       "no row names a column 'time'; start the table with a header such as "
                       "time,gyro_x,gyro_y,gyro_z,image");
    if (h->twice >= 0)
        return LM_FAIL(err, LM_BAD_DATA, "two columns could be '%s'; rename one",
                       HEADINGS[h->twice].names[0]);
    for (const int *p = h->places + LM_LOG_GYRO_X; p <= h->places + LM_LOG_YAW; p += 3)
        if ((p[0] < 0) != (p[1] < 0) || (p[0] < 0) != (p[2] < 0))
            return LM_FAIL(err, LM_BAD_DATA, "it has only some of the columns %s; give all three",
                           p == h->places + LM_LOG_YAW ? "yaw, pitch and roll"
                                                       : "gyro_x, gyro_y and gyro_z");
    if (h->places[LM_LOG_FRONT] >= 0 &&
        (h->places[LM_LOG_FRONT_EXPOSURE] < 0) != (h->places[LM_LOG_EXPOSURE] < 0))
        return LM_FAIL(err, LM_BAD_DATA,
                       "it has only one camera's exposure; give both columns, exposure and "
                       "front_exposure, or neither");
    if (h->places[LM_LOG_GYRO_X] < 0 && h->places[LM_LOG_YAW] < 0 && h->places[LM_LOG_IMAGE] < 0)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "it has neither motion nor frames; name its columns gyro_x, gyro_y and gyro_z, "
            "or yaw, pitch and roll, or image");
    return LM_OK;
}

static void drop_empty_columns(lm_log_header *h) {
    for (int column = LM_LOG_TIME + 1; column < LM_LOG_COLUMNS; column++) {
        int row = h->row + 1;
        while (row < h->table->count && !*lm_log_cell(h, row, column))
            row++;
        if (row == h->table->count)
            h->places[column] = -1;
    }
}

lm_status lm_log_header_read(const char *path, lm_table *table, lm_log_header *header,
                             lm_error *err) {
    LM_TRY(lm_table_read(path, judge, NULL, table, err));
    *header = find_header(table);
    if (header->row + 1 < table->count)
        drop_empty_columns(header);
    lm_status status = check_header(header, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    return status;
}

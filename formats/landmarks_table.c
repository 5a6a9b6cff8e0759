/* Landmarks in a table: a row for each point, or a row for each frame. */
#include <ctype.h>
#include <string.h>

#include "core/geometry.h"
#include "core/letters.h"
#include "core/text.h"
#include "formats/landmarks_parts.h"
#include "formats/table.h"

typedef struct {
    const char *path;
    const lm_table *table;
    int first;          /* the first row that may hold points */
    int frame, success; /* columns, or -1 */
    int count;          /* of points in a row */
    int x[LM_MAX_LANDMARKS + 1], y[LM_MAX_LANDMARKS + 1];
} layout;

static bool is_number(const char *cell) {
    return lm_table_number(cell, &(double){0});
}

static bool is_among(const char *cell, const char *const *names) {
    while (*names && lm_case_order(cell, *names) != 0)
        names++;
    return *names;
}

static bool is_missing(const char *cell) {
    return is_among(cell,
                    (const char *[]){"", "nan", "na", "n/a", "#n/a", "null", "none", "-", NULL});
}

/* A spreadsheet's #N/A or #DIV/0! is no comment: to skip its row would misnumber the rest. */
static bool is_comment(const lm_table *table, int row) {
    const char *start = lm_table_cell(table, row, 0);
    return *start == '#' &&
           !is_among(start, (const char *[]){"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", NULL});
}

static int count_numbers(const lm_table *table, int row) {
    int count = 0;
    for (int column = 0; column < table->rows[row].count; column++)
        count += is_number(lm_table_cell(table, row, column));
    return is_comment(table, row) ? 0 : count;
}

/* Cells that are numbers speak for a separator, and other cells beside them against it. */
static int64_t judge(void *context, const lm_table *table) {
    (void)context;
    int64_t sense = 0;
    for (int row = 0; row < LM_MIN(table->count, 200); row++) {
        int numbers = count_numbers(table, row);
        for (int column = 0; numbers && column < table->rows[row].count; column++) {
            const char *cell = lm_table_cell(table, row, column);
            sense -= !is_number(cell) && !is_missing(cell) ? 4 : 0;
        }
        sense += numbers > 1 ? 4 + LM_MIN(numbers, 8) : 0;
    }
    return sense;
}

/* 'x' or 'y' for x, X_12, 12y, "x (px)" or landmark_12_x; else 0. OpenFace's capital X_12 beside
 * its x_12 is in millimetres, so the caller keeps the first of each number. */
static int axis_of(const char *name, int *number) {
    static const char *const fillers[] = {"landmark", "point", "pt",     "lm", "p",
                                          "px",       "pixel", "pixels", NULL};
    int axis = 0;
    *number = 0;
    while (*name) {
        char word[16] = "";
        size_t length = 0;
        if (isdigit((unsigned char)*name)) {
            for (*number = 0; isdigit((unsigned char)*name); name++)
                *number = LM_MIN(*number * 10 + *name - '0', LM_MAX_LANDMARKS + 1);
            continue;
        }
        for (; isalpha((unsigned char)*name); name++)
            if (length + 1 < sizeof word)
                word[length++] = (char)lm_lower((unsigned char)*name);
        if (!length)
            name++;
        else if (!axis && (!strcmp(word, "x") || !strcmp(word, "y")))
            axis = (unsigned char)*word;
        else if (!is_among(word, fillers))
            return 0;
    }
    return *number <= LM_MAX_LANDMARKS ? axis : 0;
}

static bool read_header(layout *l, int row) {
    int xs[LM_MAX_LANDMARKS + 1] = {0}, ys[LM_MAX_LANDMARKS + 1] = {0};
    l->frame = l->success = -1;
    for (int column = l->table->rows[row].count - 1; column >= 0; column--) {
        const char *name = lm_table_cell(l->table, row, column);
        int number, axis = axis_of(name, &number);
        if (axis)
            (axis == 'x' ? xs : ys)[number] = column + 1;
        if (is_among(name, (const char *[]){"frame", "frame_id", "frame_index", NULL}))
            l->frame = column;
        if (is_among(name, (const char *[]){"success", "found", "valid", NULL}))
            l->success = column;
    }
    for (int i = 0; i <= LM_MAX_LANDMARKS; i++)
        if (xs[i] && ys[i])
            l->x[l->count] = xs[i] - 1, l->y[l->count++] = ys[i] - 1;
    l->first = row + 1;
    return l->count > 0;
}

/* Whether the column of the first rows goes up by one a row. */
static bool counts_up(const layout *l, int column) {
    double a, b;
    for (int row = l->first + 1; row < LM_MIN(l->table->count, l->first + 5); row++)
        if (!lm_table_number(lm_table_cell(l->table, row - 1, column), &a) ||
            !lm_table_number(lm_table_cell(l->table, row, column), &b) || b != a + 1)
            return false;
    return true;
}

/* With no header, a few numbers are [index] x y [z], and many are [frame] x y x y ... */
static void guess_columns(layout *l, int row) {
    int columns[LM_TABLE_MAX_COLUMNS] = {0}, count = 0;
    for (int column = 0; column < l->table->rows[row].count; column++) {
        const char *cell = lm_table_cell(l->table, row, column);
        if (is_number(cell) || (is_missing(cell) && l->table->separator != ' ' && count))
            columns[count++] = column;
    }
    l->first = row;
    bool wide = count > 5;
    int skip = wide ? count % 2 : count > 2 && counts_up(l, columns[0]);
    l->frame = wide && skip ? columns[0] : -1;
    l->success = -1;
    for (int i = skip; i + 1 < count && (wide || !l->count) && l->count <= LM_MAX_LANDMARKS; i += 2)
        l->x[l->count] = columns[i], l->y[l->count++] = columns[i + 1];
}

static void find_layout(layout *l) {
    for (int row = 0; row < l->table->count; row++) {
        if (count_numbers(l->table, row) > 1) {
            guess_columns(l, row);
            return;
        }
        if (read_header(l, row))
            return;
    }
}

static bool holds_points(const layout *l, int row) {
    return !is_comment(l->table, row) && *lm_table_cell(l->table, row, 0) != '}';
}

static lm_status read_cell(const layout *l, int row, int column, double *value, lm_error *err) {
    const char *cell = lm_table_cell(l->table, row, column);
    if (lm_table_number(cell, value))
        return LM_OK;
    *value = NAN;
    if (is_missing(cell))
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA, "%s:%d: '%.40s' is not a number; correct or remove it",
                   l->path, l->table->rows[row].line, cell);
}

/* Each row's frame, or -1 for a row with no points. */
static lm_status number_rows(const layout *l, int *frames, lm_error *err) {
    int next = 0, lowest = -1;
    for (int row = l->first; row < l->table->count; row++) {
        frames[row] = -1;
        if (!holds_points(l, row))
            continue;
        double frame = l->count > 1 ? next : 0;
        if (l->frame >= 0)
            LM_TRY(read_cell(l, row, l->frame, &frame, err));
        if (!(frame >= next - (l->count == 1) && frame >= 0 && frame <= LM_MAX_LANDMARK_POINTS) ||
            frame != floor(frame))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s:%d: frames must be whole numbers that rise; keep one face a frame",
                           l->path, l->table->rows[row].line);
        frames[row] = (int)frame;
        next = frames[row] + 1;
        lowest = lowest < 0 ? frames[row] : lowest;
    }
    for (int row = l->first; lowest == 1 && row < l->table->count; row++)
        frames[row] -= frames[row] > 0;
    return LM_OK;
}

static lm_status read_row(const layout *l, int row, lm_landmark *points, lm_error *err) {
    if (is_among(lm_table_cell(l->table, row, l->success),
                 (const char *[]){"0", "0.0", "false", "no", NULL}))
        return LM_OK;
    /* The .pts format counts pixel centres from 1. */
    double shift = lm_text_ends_with(l->path, ".pts") ? -0.5 : 0;
    for (int i = 0; i < l->count; i++) {
        lm_landmark point;
        LM_TRY(read_cell(l, row, l->x[i], &point.x, err));
        LM_TRY(read_cell(l, row, l->y[i], &point.y, err));
        if (lm_landmark_is_found(point))
            points[i] = (lm_landmark){point.x + shift, point.y + shift};
    }
    return LM_OK;
}

lm_status lm_landmarks_read_table(const char *path, lm_landmarks *landmarks, lm_error *err) {
    LM_AUTO(lm_table) table = {0};
    LM_TRY(lm_table_read(path, judge, NULL, &table, err));
    layout l = {path, &table};
    find_layout(&l);
    LM_AUTO_FREE int *frames = lm_alloc_zeroed(table.count + 1, sizeof *frames);
    if (!frames)
        return LM_FAIL_MEMORY(err);
    if (l.count)
        LM_TRY(number_rows(&l, frames, err));
    int64_t last = -1, filled = 0, most = 0;
    for (int row = l.first; row < table.count; row++)
        if (frames[row] >= 0) {
            filled = (frames[row] == last ? filled : 0) + l.count;
            most = LM_MAX(most, filled), last = frames[row];
        }
    LM_TRY(lm_landmarks_create(path, last + 1, most, landmarks, err));
    last = -1;
    for (int row = l.first; row < table.count; row++)
        if (frames[row] >= 0) {
            filled = frames[row] == last ? filled + l.count : 0;
            last = frames[row];
            LM_TRY(read_row(&l, row, landmarks->points + last * most + filled, err));
        }
    return LM_OK;
}

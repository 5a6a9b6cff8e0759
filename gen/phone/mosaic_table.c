#include "gen/phone/mosaic_table.h"

#include <ctype.h>
#include <string.h>

#include "core/letters.h"
#include "core/rotation.h"
#include "core/text.h"
#include "formats/finder.h"
#include "formats/table.h"

/* Of three in a row, the first serves both cameras, then come the back's and the front's. */
typedef enum {
    IMAGE,
    BACK,
    FRONT,
    FOV,
    BACK_FOV,
    FRONT_FOV,
    EXPOSURE,
    BACK_EXPOSURE,
    FRONT_EXPOSURE,
    MASK,
    BACK_MASK,
    FRONT_MASK,
    CAMERA,
    YAW,
    PITCH,
    ROLL,
    QW,
    QX,
    QY,
    QZ,
    HEAD_X,
    HEAD_Y,
    HEAD_Z,
    COLUMNS
} column;

static const char *const NAMES[COLUMNS] = {
    "image",         "back",           "front", "fov",       "back_fov",   "front_fov", "exposure",
    "back_exposure", "front_exposure", "mask",  "back_mask", "front_mask", "camera",    "yaw",
    "pitch",         "roll",           "qw",    "qx",        "qy",         "qz",        "head_x",
    "head_y",        "head_z"};

typedef struct {
    int row, count; /* of the header, and of the columns known in it */
    int at[COLUMNS];
    bool radians[COLUMNS];
    int twice; /* a column that is named twice, or -1 */
} header;

typedef struct {
    const lm_table *table;
    header header;
    int row;
    const char *folder;
    lm_finder *finder;
    const lm_mosaic_reading *how;
} reader;

/* Letters alone, in lower case, so that "Front FOV (deg)" is "frontfovdeg". */
static void fold(const char *text, char *out, size_t room) {
    for (; *text && room > 1; text++)
        if (isalnum((unsigned char)*text) && (unsigned char)*text < 128)
            *out++ = (char)lm_lower(*text), room--;
    *out = '\0';
}

static int column_named(const char *cell, bool *radians) {
    static const char *const IMAGES[] = {"file", "filename", "path", "photo", "picture"};
    static const char *const UNITS[] = {"", "deg", "degrees", "m", "image", "rad", "radians"};
    char given[40], name[40];
    fold(cell, given, sizeof given);
    for (size_t i = 0; i < LM_COUNT(IMAGES); i++)
        if (!strcmp(given, IMAGES[i]))
            return IMAGE;
    for (int k = 0; k < COLUMNS; k++) {
        fold(NAMES[k], name, sizeof name);
        size_t length = strlen(name);
        for (size_t u = 0; u < LM_COUNT(UNITS) && !strncmp(given, name, length); u++)
            if (!strcmp(given + length, UNITS[u]))
                return *radians = UNITS[u][0] == 'r', k;
    }
    return -1;
}

/* The first row that names most columns; titles may stand above it. */
static header find_header(const lm_table *table) {
    header best = {0};
    for (int row = 0; row < LM_MIN(table->count, 100); row++) {
        header h = {row, .twice = -1};
        memset(h.at, -1, sizeof h.at);
        for (int i = 0; i < table->rows[row].count; i++) {
            bool radians = false;
            int k = column_named(lm_table_cell(table, row, i), &radians);
            if (k >= 0 && h.at[k] >= 0)
                h.twice = k;
            else if (k >= 0)
                h.at[k] = i, h.radians[k] = radians, h.count++;
        }
        if (h.count > best.count)
            best = h;
    }
    return best;
}

static int64_t judge(void *context, const lm_table *table) {
    (void)context;
    return find_header(table).count;
}

static const char *cell(const reader *r, int k) {
    return lm_table_cell(r->table, r->row, r->header.at[k]);
}

/* Takes a degree sign, and a fraction as in 1/60. */
static lm_status number(const reader *r, int k, double *value, lm_error *err) {
    LM_AUTO_FREE char *text = lm_format("%s", cell(r, k));
    if (!text)
        return LM_FAIL_MEMORY(err);
    if (lm_text_ends_with(text, "°"))
        text[strlen(text) - strlen("°")] = '\0';
    char *below = text;
    double divisor = 1;
    if (!lm_table_number(strsep(&below, "/"), value) ||
        (below && !(lm_table_number(below, &divisor) && isfinite(*value / divisor))))
        return LM_FAIL(err, LM_BAD_DATA, "%s is \"%s\"; give a number, such as -12.5", NAMES[k],
                       cell(r, k));
    *value /= r->header.radians[k] ? divisor * LM_DEGREE : divisor;
    return LM_OK;
}

static lm_status numbers(const reader *r, int first, int count, double *values, lm_error *err) {
    for (int i = 0; i < count; i++)
        LM_TRY(number(r, first + i, &values[i], err));
    return LM_OK;
}

static lm_status read_pose(const reader *r, lm_mat3 *pose, lm_error *err) {
    double v[4] = {0};
    if (r->header.at[QW] < 0) {
        LM_TRY(numbers(r, YAW, 3, v, err));
        *pose = lm_mat3_pose(v[0] * LM_DEGREE, v[1] * LM_DEGREE, v[2] * LM_DEGREE);
        return LM_OK;
    }
    LM_TRY(numbers(r, QW, 4, v, err));
    lm_vec3 axis = {v[1], v[2], v[3]};
    double length = hypot(v[0], lm_vec3_length(axis));
    if (!(fabs(length - 1) < 0.05))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the quaternion's length is %g, not 1; check qw, qx, qy and qz", length);
    *pose = lm_mat3_of_quaternion(v[0], axis);
    /* A tracker's face looks along +Z in the front camera's frame: both are half a turn from ours.
     */
    lm_mat3 half = lm_mat3_diagonal(-1, 1, -1);
    if (r->how->face)
        *pose = lm_mat3_multiply(half, lm_mat3_multiply(*pose, half));
    else if (r->how->up == LM_UP_Z)
        *pose = lm_mat3_multiply((lm_mat3){{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}, *pose);
    return LM_OK;
}

static lm_status locate(const reader *r, const char *name, char **path, lm_error *err) {
    if (!(*path = lm_finder_locate(r->finder, r->folder, name)))
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(*path))
        return LM_FAIL(err, LM_BAD_DATA, "there is no file %s; paths are relative to the table",
                       *path);
    return LM_OK;
}

/* The camera's own column if the row fills it, else the shared one. */
static int either(const reader *r, column shared, bool front) {
    int own = (int)shared + 1 + front;
    return *cell(r, own) ? own : (int)shared;
}

static lm_status add_entry(const reader *r, column image, bool front, lm_mosaic_table *table,
                           lm_error *err) {
    if (table->count == LM_MOSAIC_MAX_PHOTOS)
        return LM_FAIL(err, LM_BAD_DATA, "more than %d photographs; keep every second or tenth",
                       LM_MOSAIC_MAX_PHOTOS);
    LM_TRY(lm_reserve(&table->entries, &table->capacity, table->count + 1, sizeof *table->entries,
                      err));
    lm_mosaic_entry *entry = &table->entries[table->count++];
    *entry = (lm_mosaic_entry){.line = r->table->rows[r->row].line,
                               .photo = {.fov = r->how->fovs[front],
                                         .front = front,
                                         .mirrored = front && r->how->mirrored,
                                         .face = r->how->face}};
    lm_mosaic_photo *photo = &entry->photo;
    LM_TRY(read_pose(r, &photo->pose, err));
    LM_TRY(locate(r, cell(r, image), &entry->path, err));
    /* Beside a picture from each camera, a plain `mask` is of the person. */
    int mask = image == BACK && r->header.at[FRONT] >= 0 ? BACK_MASK : either(r, MASK, front);
    int fov = either(r, FOV, front), exposure = either(r, EXPOSURE, front);
    LM_TRY(*cell(r, mask) ? locate(r, cell(r, mask), &entry->mask, err) : LM_OK);
    LM_TRY(*cell(r, fov) ? number(r, fov, &photo->fov, err) : LM_OK);
    LM_TRY(*cell(r, exposure) ? number(r, exposure, &photo->exposure, err) : LM_OK);
    double head[3] = {0};
    if (front && (*cell(r, HEAD_X) || *cell(r, HEAD_Y) || *cell(r, HEAD_Z)))
        LM_TRY(numbers(r, HEAD_X, 3, head, err));
    photo->head = (lm_vec3){head[0], head[1], head[2]};
    return LM_OK;
}

static lm_status read_row(const reader *r, lm_mosaic_table *table, lm_error *err) {
    int before = table->count;
    if (r->table->rows[r->row].count > r->table->rows[r->header.row].count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "more cells than the header has; quote a name that holds the separator, and "
                       "write decimals with a point");
    for (int i = 0; r->header.at[CAMERA] < 0 && i < r->table->rows[r->row].count; i++)
        if (!lm_case_order(lm_table_cell(r->table, r->row, i), "front") && *cell(r, IMAGE))
            return LM_FAIL(err, LM_BAD_DATA, "column %d seems to name the camera; call it `camera`",
                           i + 1);
    for (column k = BACK; k <= FRONT; k++)
        LM_TRY(*cell(r, k) ? add_entry(r, k, k == FRONT, table, err) : LM_OK);
    if (*cell(r, IMAGE)) {
        char camera[16] = "back";
        if (r->header.at[CAMERA] >= 0)
            fold(cell(r, CAMERA), camera, sizeof camera);
        bool front = !strcmp(camera, "front");
        if (!front && strcmp(camera, "back") != 0 && strcmp(camera, "rear") != 0)
            return LM_FAIL(err, LM_BAD_DATA, "camera is \"%s\"; give front or back",
                           cell(r, CAMERA));
        LM_TRY(add_entry(r, IMAGE, front, table, err));
    }
    return table->count > before
               ? LM_OK
               : LM_FAIL(err, LM_BAD_DATA, "the row names no picture; add one, or remove the row");
}

static lm_status check_header(const header *h, const lm_mosaic_reading *how, lm_error *err) {
    if (!h->count || (h->at[IMAGE] < 0 && h->at[BACK] < 0 && h->at[FRONT] < 0))
        return LM_FAIL(
            err, LM_BAD_DATA,
            "no header names the pictures; start with one such as image,camera,yaw,pitch,roll");
    if (h->twice >= 0)
        return LM_FAIL(err, LM_BAD_DATA, "two columns mean `%s`; rename one", NAMES[h->twice]);
    bool quaternion = h->at[QW] >= 0;
    for (int k = quaternion ? QW : YAW; k <= (quaternion ? QZ : ROLL); k++)
        if (h->at[k] < 0)
            return LM_FAIL(
                err, LM_BAD_DATA,
                "there is no column `%s`; a pose is yaw, pitch and roll, or qw, qx, qy and qz",
                NAMES[k]);
    if (quaternion && !how->face && how->up == LM_UP_UNSAID)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "quaternions do not say which way is up; give --up z for a phone's motion "
                       "sensors, or --up y for an AR session's");
    if (how->face && h->at[IMAGE] >= 0 && h->at[CAMERA] < 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it is not said which camera took each picture; add a column `camera`, or "
                       "call the pictures' column `front` or `back`");
    return LM_OK;
}

lm_status lm_mosaic_table_read(const char *path, const lm_mosaic_reading *how,
                               lm_mosaic_table *table, lm_error *err) {
    LM_AUTO(lm_table) text = {0};
    LM_TRY(lm_table_read(path, judge, NULL, &text, err));
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_finder) finder = {0};
    reader r = {&text, find_header(&text), .folder = folder, .finder = &finder, .how = how};
    lm_status status = check_header(&r.header, how, err);
    if (status != LM_OK) {
        lm_error_prefix(err, "%s", path);
        return status;
    }
    for (r.row = r.header.row + 1; r.row < text.count; r.row++) {
        if (*lm_table_cell(&text, r.row, 0) == '#' || (status = read_row(&r, table, err)) == LM_OK)
            continue;
        lm_error_prefix(err, "%s:%d", path, text.rows[r.row].line);
        return status;
    }
    return table->count ? LM_OK
                        : LM_FAIL(err, LM_BAD_DATA,
                                  "%s: no row follows the header; list a photograph", path);
}

void lm_mosaic_table_free(lm_mosaic_table *table) {
    for (int i = 0; i < table->count; i++) {
        free(table->entries[i].path);
        free(table->entries[i].mask);
    }
    free(table->entries);
    *table = (lm_mosaic_table){0};
}

#include "core/colour.h"
#include "formats/finder.h"
#include "formats/picture.h"
#include "gen/phone/motion.h"
#include "gen/phone/policy_log.h"
#include "gen/phone/policy_log_columns.h"

/* Rows further apart than this, on average, may well be in another unit. */
#define SLOWEST_SECONDS 1.01
/* Radians a second: twice what a phone's gyroscope can read. */
#define FASTEST 70.0

/* The table as far as it has been read. */
typedef struct {
    const lm_log_header *header;
    const char *folder;
    lm_finder *finder;
    lm_policy_log *log;
    int rows, readings, used;   /* used: the readings that earlier moments have */
    double start, time, turned; /* turned: when the last reading was taken */
    lm_mat3 rotation;
} progress;

/* Poses and a gyroscope each stand in for the other where the table has only one. */
static lm_status read_motion(progress *p, int row, lm_error *err) {
    const lm_log_header *h = p->header;
    lm_vec3 spin = {0}, angles = {0};
    bool spun, posed;
    LM_TRY(lm_log_triple(h, row, LM_LOG_GYRO_X, &spin, &spun, err));
    LM_TRY(lm_log_triple(h, row, LM_LOG_YAW, &angles, &posed, err));
    if (lm_vec3_length(spin) > FASTEST)
        return LM_FAIL(err, LM_BAD_DATA,
                       "no phone turns at %.0f radians a second; if these are degrees, head the "
                       "columns as 'gyro_x (deg/s)'",
                       lm_vec3_length(spin));
    lm_mat3 before = p->rotation;
    double elapsed = p->time - p->turned;
    if (posed)
        p->rotation = lm_mat3_pose(angles.x, angles.y, angles.z);
    else if (spun)
        p->rotation = lm_mat3_multiply(before, lm_mat3_about(lm_vec3_scale(spin, elapsed)));
    if (!spun && !(posed && h->places[LM_LOG_GYRO_X] < 0))
        return LM_OK;
    if (!spun && p->readings && elapsed > 0)
        spin = lm_motion_spin(before, p->rotation, elapsed);
    float *reading = p->log->gyroscope + 3 * (size_t)p->readings++;
    reading[0] = (float)spin.x, reading[1] = (float)spin.y, reading[2] = (float)spin.z;
    p->turned = p->time;
    return LM_OK;
}

static lm_status read_frame(const progress *p, int row, int camera, struct lm_recorded *moment,
                            lm_error *err) {
    const char *name = lm_log_cell(p->header, row, LM_LOG_FRONT + camera);
    if (!*name)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it has a back image but no front one; give both, or remove that column");
    char *path = moment->images[camera] = lm_finder_locate(p->finder, p->folder, name);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_DATA,
                       "there is no image %s; give its path from the table's folder", path);
    double exposure = 1;
    if (p->header->places[LM_LOG_FRONT_EXPOSURE + camera] >= 0)
        LM_TRY(lm_log_number(p->header, row, LM_LOG_FRONT_EXPOSURE + camera, &exposure, err));
    if (!(exposure >= 1e-15 && exposure <= 1e15))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the exposure is %g; give a positive factor, such as seconds x ISO",
                       exposure);
    moment->exposures[camera] = (float)exposure;
    return LM_OK;
}

static lm_status read_row(progress *p, int row, lm_error *err) {
    lm_policy_log *log = p->log;
    double time;
    LM_TRY(lm_log_number(p->header, row, LM_LOG_TIME, &time, err));
    p->start = p->rows++ ? p->start : time;
    time -= p->start;
    if (time < p->time)
        return LM_FAIL(err, LM_BAD_DATA, "the time goes back; sort the rows by time");
    p->time = time;
    LM_TRY(read_motion(p, row, err));
    if (log->has_frames && !*lm_log_cell(p->header, row, LM_LOG_IMAGE))
        return LM_OK;
    struct lm_recorded *moment = &log->recorded[log->moments++];
    *moment =
        (struct lm_recorded){time, {NULL}, p->rotation, {1, 1}, p->used, p->readings - p->used};
    p->used = p->readings;
    for (int k = LM_FRONT; k <= LM_BACK && log->has_frames; k++)
        if (p->header->places[LM_LOG_FRONT + k] >= 0)
            LM_TRY(read_frame(p, row, k, moment, err));
    return LM_OK;
}

static lm_status load_frame(const struct lm_recorded *moment, int k, double fov, lm_log_cursor *c,
                            lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_read(moment->images[k], &(lm_read_options){.rgb = true}, &picture, err));
    const lm_image *image = &picture.image;
    free(c->codes[k]);
    if (!(c->codes[k] = lm_alloc(lm_image_values(image), 1)))
        return LM_FAIL_MEMORY(err);
    lm_colour_codes(image->pixels, lm_image_values(image), 1, LM_SRGB, c->codes[k]);
    lm_placed_camera placed = {
        true, lm_camera_pinhole((lm_size){image->width, image->height}, fov, LM_LONG_SIDE),
        lm_mat3_multiply(moment->rotation, lm_mat3_pose(k == LM_FRONT ? LM_PI : 0, 0, 0))};
    c->frames[k] = (lm_taken){c->codes[k], placed, LM_SRGB, moment->exposures[k]};
    return LM_OK;
}

static lm_status seek(const lm_policy_log *log, const lm_log_sequence *sequence, int index,
                      bool whole __attribute__((unused)), lm_log_cursor *c, lm_error *err) {
    const struct lm_recorded *moment = &log->recorded[sequence->first + index];
    c->time = moment->time;
    c->gyroscope = log->gyroscope + 3 * (size_t)moment->first_reading;
    c->readings = moment->readings;
    for (int k = LM_FRONT; k <= LM_BACK; k++)
        if (moment->images[k])
            LM_TRY(load_frame(moment, k, log->fovs[k], c, err));
    return LM_OK;
}

static lm_status read_rows(const lm_log_header *h, const char *folder, lm_policy_log *log,
                           lm_error *err) {
    const lm_table *table = h->table;
    log->recorded = lm_alloc_zeroed(table->count, sizeof *log->recorded);
    log->gyroscope = lm_alloc(table->count, sizeof(float[3]));
    if (!folder || !log->recorded || !log->gyroscope)
        return LM_FAIL_MEMORY(err);
    log->has_frames = h->places[LM_LOG_IMAGE] >= 0;
    LM_AUTO(lm_finder) finder = {0};
    progress p = {h, folder, &finder, log, .rotation = lm_mat3_diagonal(1, 1, 1)};
    for (int row = h->row + 1; row < table->count; row++) {
        /* A spreadsheet's #N/A is no comment. */
        const char *first = lm_table_cell(table, row, 0);
        bool comment =
            strncmp(first, "# ", 2) == 0 || (*first == '#' && table->rows[row].count == 1);
        lm_status status = comment ? LM_OK : read_row(&p, row, err);
        if (status) {
            lm_error_prefix(err, "line %d", table->rows[row].line);
            return status;
        }
    }
    log->has_gyroscope = p.readings > 0;
    if (log->moments < 2 || log->recorded[log->moments - 1].time <= log->recorded[0].time)
        return LM_FAIL(err, LM_BAD_DATA,
                       "no time passes in it; give at least two frames or readings");
    if (!h->time_has_unit && p.time / (p.rows - 1) > SLOWEST_SECONDS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "its rows are %.4g apart, which may not be seconds; head the column 'time "
                       "(s)', 'time (ms)', 'time (us)' or 'time (ns)'",
                       p.time / (p.rows - 1));
    log->sequences[0].count = (int)log->moments;
    return LM_OK;
}

lm_status lm_policy_log_table(const char *path, const double fovs[2], lm_policy_log *log,
                              lm_error *err) {
    *log =
        (lm_policy_log){.map = {256, 128}, .seek = seek, .fovs = {fovs[LM_FRONT], fovs[LM_BACK]}};
    LM_AUTO(lm_table) table = {0};
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    lm_log_header h;
    LM_TRY(lm_log_header_read(path, &table, &h, err));
    LM_TRY(lm_policy_log_begin(log, LM_SPLITS, 0, err));
    lm_status status = read_rows(&h, folder, log, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    return status;
}

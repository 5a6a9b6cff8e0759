#include "matting/bokeh_depth.h"

#include <string.h>

#include "core/geometry.h"
#include "core/resize.h"
#include "matting/canvas.h"

enum { MOST_VOTES = 1 << 16 };

/* Spreads each mark `reach` places on, in one direction, along `count` lines at once. */
static void spread(uint8_t *marks, int length, ptrdiff_t step, int count, int reach, int *left) {
    memset(left, 0, count * sizeof *left);
    for (int i = 0; i < length; i++, marks += i < length ? step : 0)
#pragma omp simd
        for (int k = 0; k < count; k++) {
            left[k] = marks[k] ? reach + 1 : left[k] - 1;
            marks[k] = left[k] > 0;
        }
}

/* Runs are few, so this is quicker than going pixel by pixel. */
static void widen_row(const uint8_t *marks, int width, int reach, uint8_t *out) {
    const uint8_t *end = marks + width;
    for (const uint8_t *at = marks, *after; (at = memchr(at, 1, end - at)); at = after) {
        after = memchr(at, 0, end - at);
        after = after ? after : end;
        ptrdiff_t from = LM_MAX(at - marks - reach, 0), to = LM_MIN(after - marks + reach, width);
        memset(out + from, 1, to - from);
    }
}

uint8_t *lm_bokeh_surroundings(const lm_image *alpha, float least, int reach) {
    int width = alpha->width, height = alpha->height;
    LM_AUTO_FREE int *left = lm_alloc(width, sizeof *left);
    LM_AUTO_FREE uint8_t *marks = lm_alloc(width, 1);
    uint8_t *near = left && marks ? lm_alloc_zeroed(lm_image_area(alpha), 1) : NULL;
    if (!near)
        return NULL;
    for (int y = 0; y < height; y++) {
        const float *row = lm_image_row(alpha, y);
#pragma omp simd
        for (int x = 0; x < width; x++)
            marks[x] = row[x] > least;
        widen_row(marks, width, reach, near + (size_t)y * width);
    }
    spread(near, height, width, width, reach, left);
    spread(near + (size_t)(height - 1) * width, height, -width, width, reach, left);
    return near;
}

static int ascending(const void *first, const void *second) {
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

/* The value that `share` of the readings lie under, of those whose alpha is on the chosen side of a
 * half. NaN if there is none. */
static float quantile(const lm_image *depth, const lm_image *alpha, bool subject, double share,
                      float *votes) {
    size_t area = lm_image_area(depth), count = 0, step = 1, met = 0;
    for (size_t i = 0; i < area; i++) {
        float value = depth->pixels[i];
        if ((alpha->pixels[i] > 0.5f) != subject || !isfinite(value) || value <= 0 ||
            (met++ & (step - 1)))
            continue;
        votes[count++] = value;
        if (count < MOST_VOTES)
            continue;
        count /= 2, step *= 2;
        for (size_t k = 0; k < count; k++)
            votes[k] = votes[2 * k];
    }
    qsort(votes, count, sizeof *votes, ascending);
    return count ? votes[(size_t)(share * (double)count)] : NAN;
}

static lm_status find_focus(const lm_image *alpha, const lm_bokeh_request *request,
                            lm_bokeh_report *report, lm_error *err) {
    LM_AUTO_FREE float *votes = lm_alloc(MOST_VOTES, sizeof *votes);
    if (!votes)
        return LM_FAIL_MEMORY(err);
    float subject = quantile(request->depth, alpha, true, 0.5, votes);
    report->focus = request->focus > 0 ? request->focus : subject;
    if (isnan(report->focus))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the depth has no reading on the subject; give the depth to focus at");
    report->kind = request->kind;
    /* A portrait's subject does not stand behind nine tenths of the picture. */
    if (request->kind == LM_DEPTH_AUTO)
        report->kind = quantile(request->depth, alpha, false, 0.9, votes) < 0.95f * subject
                           ? LM_DEPTH_INVERSE
                           : LM_DEPTH_DISTANCE;
    return LM_OK;
}

/* From 0, well before the plane of focus, to 1 at infinity; NaN for no reading. */
static float remoteness(float value, const lm_bokeh_report *lens) {
    bool inverse = lens->kind == LM_DEPTH_INVERSE;
    if (!inverse && !(value > 0))
        return NAN;
    float nearness = inverse ? value / (float)lens->focus : (float)lens->focus / value;
    return isnan(nearness) ? NAN : 1 - LM_CLAMP(nearness, 0, 2) / 2;
}

/* Gives the number of holes. */
static size_t paint(const lm_image *depth, const uint8_t *near, const lm_bokeh_report *lens,
                    float *row, const lm_matte_canvas *canvas) {
    size_t holes = 0;
    for (int y = 0; y < depth->height; y++) {
        size_t at = (size_t)y * depth->width;
        for (int x = 0; x < depth->width; x++)
            row[x] = near[at + x] ? NAN : remoteness(depth->pixels[at + x], lens);
        holes += lm_matte_canvas_put(canvas, 0, y, depth->width, row);
    }
    return holes;
}

lm_status lm_bokeh_defocus(const lm_image *alpha, const lm_bokeh_request *request,
                           lm_image *defocus, lm_bokeh_report *report, lm_error *err) {
    const lm_image *depth = request->depth;
    lm_size size = {depth->width, depth->height};
    LM_AUTO(lm_image) small = {0};
    LM_TRY(lm_resize(alpha, size, &small, err));
    LM_TRY(find_focus(&small, request, report, err));

    /* A depth map's outline of the subject is loose, and would leave a sharp band around it. */
    int band = LM_MAX(2, LM_MAX(size.width, size.height) / 100);
    LM_AUTO_FREE uint8_t *near = lm_bokeh_surroundings(&small, 0.1f, band);
    LM_AUTO_FREE float *row = lm_alloc(size.width, sizeof *row);
    LM_AUTO(lm_matte_canvas) canvas = {0};
    LM_TRY(lm_matte_canvas_create(&canvas, size, false, err));
    if (!near || !row)
        return LM_FAIL_MEMORY(err);
    size_t holes = paint(depth, near, report, row, &canvas);
    if (holes == lm_image_area(depth))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the depth has no reading clear of the subject; do without it");
    LM_TRY(lm_matte_canvas_fill(&canvas, holes, err));
    for (size_t i = 0; i < lm_image_area(depth); i++)
        canvas.alpha.pixels[i] = (2 * canvas.alpha.pixels[i] - 1) * (float)request->radius;
    return lm_resize(&canvas.alpha, (lm_size){alpha->width, alpha->height}, defocus, err);
}

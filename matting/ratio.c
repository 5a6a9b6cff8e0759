/* The matte is made a tile at a time, so that only the result is ever whole in memory. */
#include "matting/ratio.h"

#include <omp.h>

#include "matting/ratio_balance.h"
#include "matting/ratio_kernels.h"

enum {
    TILE_WIDTH = 512,
    TILE_HEIGHT = 64,
    MARGIN = LM_SNAP_REACH + 1,
    PLANE = LM_WINDOW_FLOATS(TILE_WIDTH + 2 * MARGIN, TILE_HEIGHT + 2 * MARGIN),
};

typedef struct {
    float silhouette[PLANE], plate[PLANE], alpha[PLANE], covered[PLANE], open[PLANE];
    float doubt[LM_WINDOW_FLOATS(TILE_WIDTH + 2 * MARGIN, 0)];
} workspace;

typedef struct {
    lm_pair pair;
    lm_ratio_model model;
    lm_snap_limits covered, open;
} matting;

/* A shifted plate has to be guessed along the frame's edge, and beyond it nothing counts. */
static float doubt_at(const matting *m, int axis, int position) {
    const lm_size size = m->pair.frames.plate->size;
    const double shift = m->pair.shift[axis], last = (axis ? size.height : size.width) - 1;
    const double inside = fmin(position - shift, last - (position - shift));
    if (position < 0 || position > last)
        return INFINITY;
    return shift != 0 && inside < 1 ? 2 * m->model.detail : 0;
}

/* The tile's first pixel is MARGIN rows and columns into the planes. */
static lm_ratio_planes divide_tile(const matting *m, lm_window tile, workspace *w) {
    const lm_window window = {tile.x - MARGIN, tile.y - MARGIN, tile.width + 2 * MARGIN,
                              tile.height + 2 * MARGIN};
    const lm_ratio_planes planes = {LM_WINDOW_STRIDE(window.width),
                                    w->silhouette,
                                    w->plate,
                                    w->doubt,
                                    w->alpha,
                                    w->covered,
                                    w->open};
    lm_pair_silhouette(&m->pair, window, w->silhouette);
    lm_pair_plate(&m->pair, window, w->plate);
    for (int x = 0; x < window.width; x++)
        w->doubt[x] = doubt_at(m, 0, window.x + x);
    for (int y = 1; y < window.height - 1; y++)
        lm_ratio_kernels_get()->divide(&planes, &m->model, doubt_at(m, 1, window.y + y),
                                       y * planes.stride + 1, window.width - 2);
    return planes;
}

/* Gives the number of pixels left unknown. */
static size_t matte_tile(const matting *m, lm_window tile, workspace *w,
                         const lm_matte_canvas *matte) {
    const lm_ratio_planes planes = divide_tile(m, tile, w);
    size_t holes = 0;
    for (int y = 0; y < tile.height; y++) {
        int at = (y + MARGIN) * planes.stride + MARGIN;
        lm_ratio_kernels_get()->snap(&planes, m->covered, m->open, at, tile.width);
        holes += lm_matte_canvas_put(matte, tile.x, tile.y + y, tile.width, w->alpha + at);
    }
    return holes;
}

/* Of the sums of `covered` over a box on the backing. Only negative sums are taken, since faint
 * hair can make the others. */
typedef struct {
    int reach_x, reach_y, count;
    double squares;
} deviation;

static void add_sums(deviation *d, const lm_ratio_planes *planes, lm_window patch) {
    for (int i = 0; i < patch.width * patch.height; i += 3) {
        const float *centre = planes->covered + (MARGIN + i / patch.width) * planes->stride +
                              MARGIN + i % patch.width;
        double sum = 0;
        for (int y = -d->reach_y; y <= d->reach_y; y++)
            for (int x = -d->reach_x; x <= d->reach_x; x++)
                sum += centre[y * planes->stride + x];
        d->squares += sum < 0 ? sum * sum : 0;
        d->count += sum < 0;
    }
}

static float limit(const deviation *d, double sigmas) {
    const double independent = (2 * d->reach_x + 1) * (2 * d->reach_y + 1);
    return (float)(sigmas * sqrt(fmax(d->squares / LM_MAX(d->count, 1), independent)));
}

/* Demosaicing and smoothing make neighbours' noise alike, so the limits are measured. Noise alone
 * passes one or another at about one pixel in 5,000. */
static void set_limits(matting *m, const lm_survey *survey, workspace *w) {
    enum { MOST_PATCHES = 400 };
    deviation pixel = {0}, line = {LM_SNAP_REACH}, square = {LM_SNAP_REACH, LM_SNAP_REACH};
    m->open = (lm_snap_limits){limit(&pixel, 5), limit(&line, 6), limit(&square, 8)};
    int backing = 0, seen = 0;
    for (int i = 0; i < survey->count; i++)
        backing += survey->patches[i].backing;
    for (const lm_patch *patch = survey->patches; patch < survey->patches + survey->count; patch++)
        if (patch->backing && seen++ % (backing / MOST_PATCHES + 1) == 0) {
            lm_ratio_planes planes = divide_tile(m, patch->window, w);
            add_sums(&pixel, &planes, patch->window);
            add_sums(&line, &planes, patch->window);
            add_sums(&square, &planes, patch->window);
        }
    m->covered = (lm_snap_limits){limit(&pixel, 4.3), limit(&line, 4), limit(&square, 4)};
}

static lm_status make_matte(matting *m, const lm_survey *survey, int threads,
                            const lm_matte_canvas *matte, double *too_dark, lm_error *err) {
    const lm_size size = matte->size;
    const int across = (size.width + TILE_WIDTH - 1) / TILE_WIDTH;
    const int down = (size.height + TILE_HEIGHT - 1) / TILE_HEIGHT;
    threads = LM_MIN(threads, down);
    LM_AUTO_FREE workspace *spaces = lm_alloc_zeroed((size_t)threads, sizeof *spaces);
    if (!spaces)
        return LM_FAIL_MEMORY(err);
    set_limits(m, survey, spaces);
    size_t holes = 0;
#pragma omp parallel for schedule(guided) reduction(+ : holes) num_threads(threads)
    for (int row = 0; row < down; row++)
        for (int column = 0; column < across; column++) {
            int x = column * TILE_WIDTH, y = row * TILE_HEIGHT;
            lm_window tile = {x, y, LM_MIN(TILE_WIDTH, size.width - x),
                              LM_MIN(TILE_HEIGHT, size.height - y)};
            holes += matte_tile(m, tile, &spaces[omp_get_thread_num()], matte);
        }
    *too_dark = (double)holes / size.width / size.height;
    return lm_matte_canvas_fill(matte, holes, err);
}

lm_status lm_matte_ratio_frames(lm_ratio_frames frames, int threads, const lm_matte_canvas *matte,
                                lm_ratio_report *report, lm_error *err) {
    LM_TRY(lm_frames_match((const lm_frame *[]){frames.silhouette, frames.plate, frames.dark}, 3,
                           err));
    LM_AUTO_FREE lm_survey *survey = lm_alloc(1, sizeof *survey);
    if (!survey)
        return LM_FAIL_MEMORY(err);
    matting m;
    lm_ratio_report found = {0};
    threads = LM_MAX(threads, 1);
    LM_TRY(lm_ratio_balance(frames, threads, &m.pair, survey, &found, err));
    m.model = lm_ratio_model_fit(&m.pair, survey);
    found.noise = sqrtf(m.model.variance[0] + m.model.variance[1] + m.model.variance[2]);
    found.spill = m.model.spill.constant + m.model.spill.share;

    LM_TRY(make_matte(&m, survey, threads, matte, &found.too_dark, err));
    if (report)
        *report = found;
    return LM_OK;
}

lm_status lm_matte_ratio(const lm_image *silhouette, const lm_image *plate,
                         const lm_ratio_options *options, lm_image *alpha, lm_ratio_report *report,
                         lm_error *err) {
    const lm_frame frames[] = {
        lm_frame_of(silhouette, "the silhouette"), lm_frame_of(plate, "the plate"),
        lm_frame_of(options->dark ? options->dark : &(lm_image){0}, "the dark frame")};
    const lm_ratio_frames named = {&frames[0], &frames[1], options->dark ? &frames[2] : NULL};
    LM_AUTO(lm_matte_canvas) matte = {0};
    *alpha = (lm_image){0};
    LM_TRY(lm_matte_canvas_create(&matte, frames[0].size, false, err));
    LM_TRY(lm_matte_ratio_frames(named, options->threads, &matte, report, err));
    *alpha = lm_image_take(&matte.alpha);
    return LM_OK;
}

#include "core/metrics.h"

#include <string.h>

#include "core/geometry.h"
#include "core/metrics_kernels.h"

/* The work is cut into tiles, whatever the number of threads, and their sums are added in order. */
enum { TILE_WIDTH = 256, TILE_HEIGHT = 128, BAND_VALUES = 1 << 18 };

typedef struct {
    int left, right, top, bottom;
} box;

typedef struct {
    double sums[LM_REGIONS], weights[LM_REGIONS];
    lm_status status;
} tally;

typedef struct {
    const lm_comparison *pair;
    const lm_metric_kernels *kernels;
    lm_ssim_taps taps;
    float scale;
} job;

static lm_status measure(const job *j, box all, lm_size tile, tally (*of_tile)(const job *, box),
                         double means[LM_REGIONS], lm_error *err) {
    int columns = (all.right - all.left + tile.width - 1) / tile.width;
    int count = columns * ((all.bottom - all.top + tile.height - 1) / tile.height);
    LM_AUTO_FREE tally *tallies = lm_alloc(count, sizeof *tallies);
    if (!tallies)
        return LM_FAIL_MEMORY(err);
    /* Even a team of one would cost a small image a good part of its time. */
    if (count == 1)
        tallies[0] = of_tile(j, all);
    else
#pragma omp parallel for schedule(dynamic) num_threads(LM_CLAMP(j->pair->threads, 1, count))
        for (int i = 0; i < count; i++) {
            int left = all.left + i % columns * tile.width,
                top = all.top + i / columns * tile.height;
            tallies[i] = of_tile(j, (box){left, LM_MIN(left + tile.width, all.right), top,
                                          LM_MIN(top + tile.height, all.bottom)});
        }
    tally whole = {0};
    for (int i = 0; i < count; i++) {
        if (tallies[i].status == LM_SYSTEM)
            return LM_FAIL_MEMORY(err);
        if (tallies[i].status)
            return LM_FAIL(err, LM_BAD_DATA,
                           "a value is NaN, infinite or above 1e18; mend it, or mark it not valid");
        for (int region = 0; region < LM_REGIONS; region++) {
            whole.sums[region] += tallies[i].sums[region];
            whole.weights[region] += tallies[i].weights[region];
        }
    }
    for (int region = 0; region < LM_REGIONS; region++)
        means[region] =
            whole.weights[region] > 0 ? whole.sums[region] / whole.weights[region] : NAN;
    return LM_OK;
}

/* Where the run of pixels from `at`, all set or all clear in a mask that may be NULL, ends. */
static size_t run_end(const uint8_t *mask, size_t at, size_t end) {
    if (!mask)
        return end;
    if (mask[at]) {
        const uint8_t *clear = memchr(mask + at, 0, end - at);
        return clear ? (size_t)(clear - mask) : end;
    }
    while (at + 8 <= end && memcmp(mask + at, &(uint64_t){0}, 8) == 0)
        at += 8;
    while (at < end && !mask[at])
        at++;
    return at;
}

static double row_weight(const lm_comparison *pair, int y) {
    return pair->weighting == LM_BY_TEXEL ? 1 : sin((y + 0.5) * LM_PI / pair->height);
}

static void add_run(tally *t, const lm_comparison *pair, size_t at, double sum, double weight) {
    lm_metric_region side = pair->seen && pair->seen[at] ? LM_SEEN : LM_UNSEEN;
    t->sums[LM_WHOLE] += sum;
    t->sums[side] += sum;
    t->weights[LM_WHOLE] += weight;
    t->weights[side] += weight;
}

static tally squares_of_band(const job *j, box band) {
    const lm_comparison *pair = j->pair;
    tally t = {0};
    int rows = pair->weighting == LM_BY_TEXEL ? band.bottom - band.top : 1;
    for (int y = band.top; y < band.bottom; y += rows) {
        double weight = row_weight(pair, y);
        size_t at = (size_t)y * pair->width, end = at + (size_t)rows * pair->width;
        for (size_t valid_end = at, next; at < end; at = next) {
            if (at == valid_end)
                valid_end = run_end(pair->valid, at, end);
            next = run_end(pair->seen, at, valid_end);
            size_t count = (next - at) * pair->channels;
            if (!pair->valid || pair->valid[at])
                add_run(&t, pair, at,
                        weight * j->kernels->squares(pair, at * pair->channels, count),
                        weight * (double)count);
        }
    }
    t.status = isfinite(t.sums[LM_WHOLE]) ? LM_OK : LM_BAD_DATA;
    return t;
}

lm_status lm_metrics_mse(const lm_comparison *pair, double mse[LM_REGIONS], lm_error *err) {
    LM_TRY(lm_image_check_size(pair->width, pair->height, err));
    job j = {pair, lm_metric_kernels_get()};
    lm_size band = {pair->width, BAND_VALUES / pair->channels / pair->width + 1};
    return measure(&j, (box){0, pair->width, 0, pair->height}, band, squares_of_band, mse, err);
}

/* Takes `count` pixels from column `x` on, round the seam. Those that are not valid become NaN, and
 * so does every window that holds one. */
static bool take_row(const job *j, int x, int y, int count, float *sum, float *difference) {
    const lm_comparison *pair = j->pair;
    y = lm_wrap(y, 2 * pair->height);
    size_t row = (size_t)LM_MIN(y, 2 * pair->height - 1 - y) * pair->width;
    for (int done = 0, part; done < count; done += part) {
        size_t at = row + lm_wrap(x + done, pair->width);
        part = (int)(run_end(pair->valid, at, LM_MIN(at + count - done, row + pair->width)) - at);
        int first = done * pair->channels, values = part * pair->channels;
        if (pair->valid && !pair->valid[at])
            for (int i = first; i < first + values; i++)
                sum[i] = difference[i] = NAN;
        else if (!j->kernels->split(pair, at * pair->channels, values, j->scale, sum + first,
                                    difference + first))
            return false;
    }
    return true;
}

static void add_ssim_row(tally *t, const job *j, box tile, int y, const float *ssim) {
    const lm_comparison *pair = j->pair;
    double weight = row_weight(pair, y);
    size_t first = (size_t)y * pair->width + tile.left, end = first + tile.right - tile.left;
    for (size_t at = first, next; at < end; at = next) {
        next = run_end(pair->seen, at, end);
        int numbers;
        double sum = j->kernels->total(ssim + (at - first) * pair->channels,
                                       (int)(next - at) * pair->channels, &numbers);
        add_run(t, pair, at, weight * sum, weight * numbers);
    }
}

static tally ssim_of_tile(const job *j, box tile) {
    enum { ALIGN = 16, MOST_SIDE = 2 * LM_SSIM_MOST_RADIUS + 1 };
    int radius = j->taps.radius, side = 2 * radius + 1, channels = j->pair->channels;
    int padded = tile.right - tile.left + 2 * radius, count = (tile.right - tile.left) * channels;
    size_t stride = (size_t)(padded * channels / ALIGN + 2) * ALIGN;
    LM_AUTO_FREE float *room = lm_alloc(stride * (3 + side * LM_SSIM_MOMENTS), sizeof *room);
    if (!room)
        return (tally){.status = LM_SYSTEM};
    float *sum = memset(room, 0, 3 * stride * sizeof *room), *difference = sum + stride;
    float *ssim = difference + stride, *rows[MOST_SIDE] = {0};
    for (int k = 0; k < side; k++)
        rows[k] = ssim + stride * (1 + k * LM_SSIM_MOMENTS);

    tally t = {0};
    for (int y = tile.top - radius; y < tile.bottom + radius; y++) {
        if (!take_row(j, tile.left - radius, y, padded, sum, difference))
            return (tally){.status = LM_BAD_DATA};
        float *oldest = rows[0];
        memmove(rows, rows + 1, (side - 1) * sizeof *rows);
        rows[side - 1] = oldest;
        j->kernels->across(sum, difference, channels, count, &j->taps, oldest);
        if (y - radius >= tile.top) {
            j->kernels->down(rows + radius, count, &j->taps, ssim);
            add_ssim_row(&t, j, tile, y - radius, ssim);
        }
    }
    return t;
}

static lm_ssim_taps taps_of(lm_ssim_window window) {
    /* Sample variances are 49/48 of the others, which comes to the same as a smaller constant. */
    bool uniform = window == LM_WINDOW_UNIFORM;
    lm_ssim_taps taps = {uniform ? 3 : 5, .stabiliser = 0.03f * 0.03f * (uniform ? 48.f / 49 : 1)};
    double weights[LM_SSIM_MOST_RADIUS + 1], sum = -1;
    for (int k = 0; k <= taps.radius; k++)
        sum += 2 * (weights[k] = uniform ? 1 : exp(-k * k / (2 * 1.5 * 1.5)));
    for (int k = 0; k <= taps.radius; k++)
        taps.weights[k] = (float)(weights[k] / sum);
    return taps;
}

lm_status lm_metrics_ssim(const lm_comparison *pair, double peak, lm_ssim_window window,
                          double ssim[LM_REGIONS], lm_error *err) {
    LM_TRY(lm_image_check_size(pair->width, pair->height, err));
    job j = {pair, lm_metric_kernels_get(), taps_of(window), (float)(1 / peak)};
    int edge = pair->weighting == LM_BY_TEXEL ? j.taps.radius : 0;
    if (LM_MIN(pair->width, pair->height) <= 2 * edge)
        return LM_FAIL(err, LM_BAD_DATA, "%dx%d is too small for SSIM, whose window is %dx%d",
                       pair->width, pair->height, 2 * edge + 1, 2 * edge + 1);
    box all = {edge, pair->width - edge, edge, pair->height - edge};
    return measure(&j, all, (lm_size){TILE_WIDTH, TILE_HEIGHT}, ssim_of_tile, ssim, err);
}
